import { t } from "../shared";
import type { Ledger } from "./schema";

/** What makes a well-formed ledger impossible, or null. The use cases rely on there being nothing. */
export function findContradiction({ tasks, worktrees, next_task_id }: Ledger): string | null {
  const ids = new Set<number>();
  for (const { id } of tasks) {
    if (ids.has(id) || id >= next_task_id) return t("The task id {0} is not unique.", id);
    ids.add(id);
  }
  for (const { id, blocked_by } of tasks) {
    const absent = blocked_by.find((blocker) => !ids.has(blocker));
    if (absent) return t("Task #{0} waits for task #{1}, which does not exist.", id, absent);
  }

  const keys = new Set([""]);
  const bound = new Set<number>();
  for (const { key, name, status, task_id } of worktrees) {
    if (keys.has(key)) return t('The worktree "{0}" has no key of its own.', name);
    keys.add(key);
    if (status === "removed" || task_id === null) continue;
    if (!ids.has(task_id))
      return t('The worktree "{0}" is for task #{1}, which does not exist.', name, task_id);
    if (bound.has(task_id)) return t("Two worktrees are for task #{0}.", task_id);
    bound.add(task_id);
  }
  return null;
}
