import { stripVTControlCharacters } from "node:util";

/**
 * A stranger's text without what a person cannot see but an agent would read: terminal escapes,
 * controls, direction overrides, and characters without a width, such as Unicode's tags.
 */
export function visibleText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, "");
}

export function visibleLine(text: string): string {
  return visibleText(text).replace(/\s+/g, " ").trim();
}
