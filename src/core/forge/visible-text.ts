import { stripVTControlCharacters } from "node:util";

/**
 * A stranger's text without what a person cannot see but an agent would read: terminal escapes,
 * controls, direction overrides, and characters without a width, such as Unicode's tags.
 * Long stretches of blank go too, as they would push a part of it out of sight.
 */
export function visibleText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[\t\p{Zs}\u2800]{80,}/gu, " ")
    .replace(/\n(?:[\t\p{Zs}\u2800]*\n){3,}/gu, "\n\n\n");
}

export function visibleLine(text: string): string {
  return visibleText(text).replace(/\s+/g, " ").trim();
}
