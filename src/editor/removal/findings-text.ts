import type { Finding } from "../../core/manager";
import { printable, shorten, t } from "../../core/shared";

export interface Found {
  name: string;
  findings: readonly Finding[];
}

/** A dialog does not scroll on every platform. */
const MAX_LINES = 8;
const MAX_NAMES = 40;

/** The detail of a dialog. The more there is to say, the less of each, but it names every worktree. */
export function describeFindings(all: readonly Found[]): string {
  const lines = all.flatMap(({ name, findings }) =>
    findings.map((it) => (all.length > 1 ? `${printable(name)}: ` : "") + withExamples(it)),
  );
  if (lines.length <= MAX_LINES) return lines.join("\n");
  const summaries = all.map(
    ({ name, findings }) => `${printable(name)}: ${findings.map((it) => it.message).join(" ")}`,
  );
  if (summaries.length <= MAX_LINES) return summaries.join("\n");
  const others = all.slice(MAX_LINES - 1).map(({ name }) => printable(name));
  return [...summaries.slice(0, MAX_LINES - 1), t("Also: {0}", listed(others, MAX_NAMES))].join(
    "\n",
  );
}

function withExamples({ kind, message, paths, items }: Finding): string {
  const things = kind === "in_use" || kind === "process" ? [] : [...paths, ...items];
  const examples = listed(things, 3);
  return examples ? `${message}\n\u2003${examples}` : message;
}

function listed(things: readonly string[], most: number): string {
  const shown = things.slice(0, most).map((thing) => shorten(printable(thing), 60));
  if (things.length > most) shown.push(t("and {0} more", things.length - most));
  return shown.join(", ");
}
