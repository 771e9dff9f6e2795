import type * as z from "zod/mini";
import { shorten, t } from "../shared";
import { configFileSchema } from "./definition";

export interface Issue {
  path: (string | number)[];
  /** The key is at fault, not its value. */
  atKey: boolean;
  message: string;
}

/** Says in the user's words what the validator found. */
export function describeIssue(issue: z.core.$ZodIssue): Issue {
  const path = issue.path as (string | number)[];
  if (issue.code === "unrecognized_keys") {
    const key = String(issue.keys[0]);
    return { path: [...path, key], atKey: true, message: unknownKey(shorten(key, 80)) };
  }
  const message =
    path.length === 0
      ? t("The file must hold one object, in braces.")
      : sentenceOf(issue, shorten(path.join("."), 80));
  return { path, atKey: issue.code === "invalid_key", message };
}

function sentenceOf(issue: z.core.$ZodIssue, key: string): string {
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "array") return t('"{0}" must be a list, in square brackets.', key);
      if (issue.expected === "string") return t('"{0}" must be text, in quotes.', key);
      if (issue.expected === "boolean") return t('"{0}" must be true or false.', key);
      if (issue.expected === "number") return t('"{0}" must be a number.', key);
      return t('"{0}" must be an object, in braces.', key);
    case "invalid_value":
      return t('"{0}" must be one of {1}.', key, issue.values.map(String).join(", "));
    case "too_small":
      return issue.origin === "number"
        ? t('"{0}" must not be negative.', key)
        : t('"{0}" must not be empty.', key);
    case "invalid_key":
      return t("Use only letters, digits and _ in a name, and no digit first.");
    case "invalid_union":
      return t('"{0}" must be a list of commands or the path of a script.', key);
    default:
      return issue.message;
  }
}

function unknownKey(key: string): string {
  const known = Object.keys(configFileSchema.shape).filter((name) => name !== "$schema");
  const start = key.slice(0, 3).toLowerCase();
  const alike = known.find((name) => name.startsWith(start));
  return alike
    ? t('There is no setting "{0}". Did you mean "{1}"?', key, alike)
    : t('There is no setting "{0}". The settings are: {1}.', key, known.join(", "));
}
