import type * as z from "zod/mini";
import { shorten, t } from "../shared/text";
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
      ? t("the file must hold one object, in braces.")
      : t('"{0}" is wrong: {1}', shorten(path.join("."), 80), reasonOf(issue));
  return { path, atKey: issue.code === "invalid_key", message };
}

function reasonOf(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "array") return t("it must be a list, in square brackets.");
      if (issue.expected === "string") return t("it must be text, in quotes.");
      if (issue.expected === "boolean") return t("it must be true or false.");
      if (issue.expected === "number") return t("it must be a number.");
      return t("it must be an object, in braces.");
    case "invalid_value":
      return t("it must be one of {0}.", issue.values.map(String).join(", "));
    case "too_small":
      return issue.origin === "number" ? t("it must not be negative.") : t("it must not be empty.");
    case "invalid_key":
      return t("use only letters, digits and _ in a name, and no digit first.");
    case "invalid_union":
      return t("it must be a list of commands or the path of a script.");
    default:
      return issue.message;
  }
}

function unknownKey(key: string): string {
  const known = Object.keys(configFileSchema.shape).filter((name) => name !== "$schema");
  const start = key.slice(0, 3).toLowerCase();
  const alike = known.find((name) => name.startsWith(start));
  return alike
    ? t('there is no setting "{0}". Did you mean "{1}"?', key, alike)
    : t('there is no setting "{0}". The settings are: {1}.', key, known.join(", "));
}
