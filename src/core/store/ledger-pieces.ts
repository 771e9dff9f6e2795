import * as z from "zod/mini";
import { findContradiction } from "./contradictions";
import { LEDGER_VERSION, ledgerSchema, taskSchema, worktreeSchema, type Ledger } from "./schema";

// A transaction changes a record or two, and checking all the others again would be most of its cost.

/** A ledger as JSON: whole, each record alone, and what is left without the records. */
export interface Pieces {
  ledger: Ledger;
  text: string;
  tasks: string[];
  worktrees: string[];
  rest: string;
}

const texts = new WeakMap<object, string>();

/** For a record that was read, which never changes. */
export function keptText(record: object): string {
  const text = texts.get(record) ?? JSON.stringify(record);
  texts.set(record, text);
  return text;
}

export function inPieces(
  ledger: Ledger,
  textOf: (record: object) => string = JSON.stringify,
): Pieces {
  const tasks = ledger.tasks.map((it) => textOf(it));
  const worktrees = ledger.worktrees.map((it) => textOf(it));
  const rest = JSON.stringify({ ...ledger, tasks: undefined, worktrees: undefined });
  const text = `${rest.slice(0, -1)},"tasks":[${tasks.join()}],"worktrees":[${worktrees.join()}]}`;
  return { ledger, text, tasks, worktrees, rest };
}

/** What reading `next.text` would give, or null if it has a fault. `before` has none. */
export function checkChanges(before: Pieces, next: Pieces): Ledger | null {
  const read = <T>(schema: z.ZodMiniType<T>, list: "tasks" | "worktrees", known: T[]): T[] =>
    next[list].map((text, at) =>
      text === before[list][at] ? (known[at] as T) : schema.parse(JSON.parse(text)),
    );
  try {
    const ledger = {
      ...ledgerSchema.parse({ ...(JSON.parse(next.rest) as object), tasks: [], worktrees: [] }),
      tasks: read(taskSchema, "tasks", before.ledger.tasks),
      worktrees: read(worktreeSchema, "worktrees", before.ledger.worktrees),
    };
    return ledger.version > LEDGER_VERSION || findContradiction(ledger) ? null : ledger;
  } catch {
    return null;
  }
}
