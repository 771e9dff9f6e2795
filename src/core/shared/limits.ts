import { invalid } from "./errors";
import { t } from "./text";

/** The longest accepted texts, in characters. */
export const TEXT_LIMITS = { subject: 1000, description: 100_000, reason: 10_000, owner: 200 };

export function checkLength(field: keyof typeof TEXT_LIMITS, text: string | undefined): void {
  const limit = TEXT_LIMITS[field];
  if (text !== undefined && text.length > limit) {
    throw invalid(
      "text_too_long",
      t("The {0} has {1} characters; the limit is {2}.", field, text.length, limit),
    );
  }
}
