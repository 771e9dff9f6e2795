import type { ErrorKind, WtaskError } from "../core/shared";
import { paint, printableLines } from "./format";

export const EXIT_CODES: Record<ErrorKind, number> = { failed: 1, invalid: 2, refused: 3 };

export function reportError({ message, hint }: WtaskError): void {
  const { stderr } = process;
  stderr.write(`${paint("red", "error:", stderr)} ${printableLines(message)}\n`);
  if (hint) stderr.write(`${paint("dim", "hint:", stderr)} ${printableLines(hint)}\n`);
}

export function errorJson({ code, message, hint, details }: WtaskError): object {
  return { ...details, code, message, hint: hint ?? null };
}
