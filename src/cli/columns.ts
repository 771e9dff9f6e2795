import { eastAsianWidth } from "get-east-asian-width";

/** What gives way in a terminal that is too narrow, by heading. A pipe gets everything. */
export interface Fit {
  /** Left out, in this order. */
  drop?: readonly string[];
  shrink?: string;
}

export const GAP = 2;
/** A column is shrunk below the first width only once there is nothing left to drop. */
const SHRUNK = { readable: 24, least: 8 };

export function fitted(
  natural: readonly number[],
  header: readonly string[],
  { drop = [], shrink }: Fit,
  room: number,
): number[] {
  const widths = [...natural];
  const excess = (): number => widths.reduce((sum, it) => sum + (it && it + GAP), -GAP) - room;
  const elastic = header.findIndex((heading) => heading === shrink);
  const slack = (least: number): number => Math.max((widths[elastic] ?? 0) - least, 0);
  for (const heading of drop) {
    const least = heading === shrink ? SHRUNK.least : SHRUNK.readable;
    if (excess() > slack(least)) widths[header.indexOf(heading)] = 0;
  }
  const saved = Math.min(excess(), slack(SHRUNK.least));
  return widths.map((width, column) => (column === elastic && saved > 0 ? width - saved : width));
}

export function cutTo(width: number, text: string): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  for (const character of text) {
    if (widthOf(kept + character) >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const character of text.replace(/[\p{M}\p{Cf}]/gu, "")) {
    width += eastAsianWidth(character.codePointAt(0) ?? 0);
  }
  return width;
}
