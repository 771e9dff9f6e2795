import type { WorktreeRow } from "../model/project";
import { isWorkable } from "../model/rows";

/** A title in package.json is fixed, so only this branch has titles that name it. */
const MAIN = "main";

export function canPush(row: WorktreeRow): boolean {
  return isWorkable(row) && row.worktree.branch !== null && row.project.hasRemote;
}

export function mergesIntoMain({ worktree }: WorktreeRow): boolean {
  return worktree.target === MAIN;
}

/** The branch that an update brings in, unless that is a parent's work or a pull request's. */
export function updateSource({ worktree }: WorktreeRow): string | null {
  return worktree.parent === null && !worktree.pull_request ? worktree.target : null;
}

export function updatesFromMain(row: WorktreeRow): boolean {
  return updateSource(row) === MAIN;
}

/** What the menus ask of a row, besides the flags that the features give it. */
export function menuFlags(row: WorktreeRow): string[] {
  if (!isWorkable(row)) return [];
  return trueKeys({
    workable: true,
    targeted: row.worktree.target !== null,
    intoMain: mergesIntoMain(row),
    fromMain: updatesFromMain(row),
    remote: row.project.hasRemote,
    pushable: canPush(row),
  });
}

export function trueKeys(facts: Record<string, boolean>): string[] {
  return Object.keys(facts).filter((key) => facts[key]);
}
