import { altersFiles } from "../../core/shared";
import type { TaskRow, WorktreeRow } from "./project";

/** What to give the manager to name exactly this worktree. */
export function idOf({ worktree }: WorktreeRow): string {
  return worktree.key ?? worktree.path;
}

export function isLive({ worktree }: WorktreeRow): boolean {
  return worktree.status !== "removed";
}

/** A live worktree, as opposed to the main checkout. */
export function isLinked(row: WorktreeRow): boolean {
  return isLive(row) && !row.worktree.main;
}

export function isUsable(row: WorktreeRow): boolean {
  return isLive(row) && row.worktree.health === "ok" && !altersFiles(row.worktree.busy_with);
}

/** A worktree that commands can run in, and whose work can be checked and landed. */
export function isWorkable(row: WorktreeRow): boolean {
  return isLinked(row) && isUsable(row);
}

/** A worktree that this window has a folder in. */
export function isOwn(row: WorktreeRow): boolean {
  return row.current && isLinked(row);
}

export function worktreeOfTask({ project, task }: TaskRow): WorktreeRow | undefined {
  return project.rows.find((row) => isLive(row) && row.task?.id === task.id);
}

export function mostRecentFirst(rows: readonly WorktreeRow[]): WorktreeRow[] {
  const lastUse = ({ worktree }: WorktreeRow): number =>
    Math.max(worktree.removed_at ?? 0, worktree.last_entered_at ?? 0, worktree.created_at ?? 0);
  return rows.toSorted((a, b) => lastUse(b) - lastUse(a));
}
