import { invalid, shorten, t } from "../shared";
import { isWindowsDevice } from "../system";

const MAX_NAME_LENGTH = 64;
const MAX_PROPOSED_LENGTH = 40;
const DANGLING_WORDS = /(-(a|an|and|as|at|by|for|from|in|of|on|or|that|the|to|when|with))+$/;

export function checkName(name: string): void {
  const fault = nameFault(name);
  if (!fault) return;
  const usable = nameFromText(name);
  throw invalid("invalid_name", t('"{0}" cannot be a name. {1}', shorten(name, 80), fault), {
    hint: usable ? `This one would do: ${usable}` : undefined,
  });
}

/** A sentence on why the name is no good as a branch or as a folder on some platform, or null. */
export function nameFault(name: string): string | null {
  if (name === "") return t("A name must not be empty.");
  if (name.length > MAX_NAME_LENGTH)
    return t("A name can have at most {0} characters.", MAX_NAME_LENGTH);
  if (!/^[\w./-]+$/.test(name)) return t("Use only the characters A-Z a-z 0-9 . _ - and /.");
  if (name.includes("..")) return t('Git allows no ".." in a branch.');
  for (const part of name.split("/")) {
    if (part === "") return t("A slash must stand between two parts.");
    if (part.startsWith("-")) return t("No part of a name may start with a dash.");
    if (part.startsWith(".") || part.endsWith("."))
      return t("No part of a name may start or end with a dot.");
    if (/\.lock$/i.test(part)) return t('Git reserves names that end in ".lock".');
    if (isWindowsDevice(part)) return t('Windows reserves the name "{0}".', part);
  }
  return null;
}

/** A name with a slash is a team's own convention, and is the branch as typed. */
export function branchFor(name: string, prefix: string): string {
  return name.includes("/") ? name : prefix + name;
}

export function folderFor(name: string): string {
  return name.replaceAll("/", "+");
}

/** A valid name made from free text, or null if it has no usable letters. */
export function nameFromText(text: string): string | null {
  const whole = wordsOf(text).join("-");
  const name = whole.length <= MAX_PROPOSED_LENGTH ? whole : beginningOf(text);
  return /[a-z]/.test(name) && !nameFault(name) ? name : null;
}

function wordsOf(text: string): string[] {
  const plain = text
    .normalize("NFKD")
    .replace(/[\p{M}'\u2019]/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss");
  return plain.match(/[a-z0-9]+/g) ?? [];
}

/** As many words as fit, ending where a phrase can end. */
function beginningOf(text: string): string {
  const clause = wordsOf(text.split(/[,;.] /, 1).join());
  const [first = "", ...rest] = clause.length >= 3 ? clause : wordsOf(text);
  let name = first.slice(0, MAX_PROPOSED_LENGTH);
  for (const word of rest) {
    if (name.length + 1 + word.length > MAX_PROPOSED_LENGTH) break;
    name += `-${word}`;
  }
  return name.replace(DANGLING_WORDS, "");
}

export function nameFromBranch(branch: string, prefix: string): string | null {
  const name = branch.startsWith(prefix) ? branch.slice(prefix.length) : branch;
  return nameFault(name) ? nameFromText(name) : name;
}

/** `name`, else the first of `name-2`, `name-3`… that is free. */
export function firstFreeName(name: string, isTaken: (name: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) {
    const suffix = `-${number}`;
    candidate = name.slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
  }
  return candidate;
}
