import { invalid } from "./errors";
import { t } from "./text";

/** The longest accepted texts, in characters. */
export const TEXT_LIMITS = {
  subject: 1000,
  description: 100_000,
  reason: 10_000,
  note: 10_000,
  owner: 200,
};

type Field = keyof typeof TEXT_LIMITS;

const TOO_LONG: Record<Field, (...counts: [number, number]) => string> = {
  subject: (...counts) => t("The subject has {0} characters; the limit is {1}.", ...counts),
  description: (...counts) => t("The description has {0} characters; the limit is {1}.", ...counts),
  reason: (...counts) => t("The reason has {0} characters; the limit is {1}.", ...counts),
  note: (...counts) => t("The note has {0} characters; the limit is {1}.", ...counts),
  owner: (...counts) => t("The owner has {0} characters; the limit is {1}.", ...counts),
};

/** Why the text is too long, if it is. */
export function lengthFault(field: Field, text = ""): string | undefined {
  const limit = TEXT_LIMITS[field];
  return text.length > limit ? TOO_LONG[field](text.length, limit) : undefined;
}

export function checkLength(field: Field, text: string | undefined): void {
  const fault = lengthFault(field, text);
  if (fault) throw invalid("text_too_long", fault);
}
