import { styleText } from "node:util";
import { linesOf, now, printable } from "../core/shared";
import { cutTo, fitted, GAP, widthOf, type Fit } from "./columns";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
export type Cell = string | { text: string; style: Style | undefined };

/** Colours only a terminal, and respects NO_COLOR. */
export function paint(
  style: Style | undefined,
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

export function printableLines(text: string): string {
  return linesOf(text).map(printable).join("\n");
}

/** JSON escapes only some of the characters that a terminal acts on. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, null, 2).split("\n").map(printable).join("\n");
}

/** Aligned columns. Every cell is made printable; columns with nothing in them are left out. */
export function table(
  header: readonly string[] | null,
  rows: readonly (readonly Cell[])[],
  fit: Fit = {},
  room = (process.stdout.isTTY && process.stdout.columns) || Infinity,
): string {
  const body = rows.map((row) =>
    row.map((cell) => {
      const { text, style } = typeof cell === "string" ? { text: cell, style: undefined } : cell;
      return { text: printable(text), style };
    }),
  );
  const lines = header ? [header.map((text) => ({ text, style: "dim" as const })), ...body] : body;
  const natural = (lines[0] ?? []).map((_, column) =>
    body.some((row) => row[column]?.text)
      ? lines.reduce((widest, row) => Math.max(widest, widthOf(row[column]?.text ?? "")), 0)
      : 0,
  );
  const widths = fitted(natural, header ?? [], fit, room);
  return lines
    .map((row) =>
      row
        .map(({ text, style }, column) => {
          const width = widths[column];
          if (!width) return "";
          const shown = cutTo(width, text);
          return paint(style, shown) + " ".repeat(width - widthOf(shown) + GAP);
        })
        .join("")
        .trimEnd(),
    )
    .join("\n");
}

/** Labelled values, one a line. Those that are unset are left out. */
export function fields(values: Record<string, Cell | null | undefined>): string {
  return table(
    null,
    Object.entries(values).flatMap(([text, value]) =>
      value ? [[{ text, style: "dim" }, value]] : [],
    ),
  );
}

export function ago(time: number | null): string {
  if (time === null) return "";
  const minutes = Math.floor((now() - time) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / 1440)} days ago`;
}
