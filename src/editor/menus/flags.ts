import { printable, t } from "../../core/shared";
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

export function updatesFromMain(row: WorktreeRow): boolean {
  return updateSource(row) === MAIN;
}

/** For the lists that we draw ourselves, which can name any source. */
export function updateLabel(row: WorktreeRow | undefined): string {
  const source = row && updateSource(row);
  return source ? t("Update from {0}", printable(source)) : t("Update Worktree");
}

/** Null for a checked-out pull request, which gets its own new commits too. */
function updateSource({ worktree }: WorktreeRow): string | null {
  return worktree.pull_request ? null : (worktree.parent ?? worktree.target);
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
