import { attemptEach } from "../../core/shared";
import type { WorktreeRow } from "../model/project";

/** Goes on past a row that fails, and then says which were done. */
export function eachRow<Result>(
  rows: readonly WorktreeRow[],
  act: (row: WorktreeRow) => Promise<Result>,
): Promise<Result[]> {
  return attemptEach(rows, ({ worktree }) => worktree.name, act);
}

/** The same for slow work that asks nothing, which all rows do at once. */
export function allRows<Result>(
  rows: readonly WorktreeRow[],
  act: (row: WorktreeRow) => Promise<Result>,
): Promise<Result[]> {
  const started = rows.map((row) => ({ name: row.worktree.name, outcome: act(row) }));
  return Promise.allSettled(started.map(({ outcome }) => outcome)).then(() =>
    attemptEach(
      started,
      ({ name }) => name,
      ({ outcome }) => outcome,
    ),
  );
}
