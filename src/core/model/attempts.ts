import { refused, shellWord, t } from "../shared";
import type { Ledger, TaskRecord, WorktreeRecord } from "../store";

type Ties = Pick<WorktreeRecord, "task_id" | "attempt_of">;

/** The task that a worktree is bound to, or is an attempt at. */
export function taskIdOf({ task_id, attempt_of }: Ties): number | null {
  return task_id ?? attempt_of;
}

export function taskWorkedOn(ledger: Ledger, record: Ties): TaskRecord | undefined {
  return ledger.tasks.find(({ id }) => id === taskIdOf(record));
}

/** A task's live attempts in order, with the chosen one. */
export function attemptsOf(ledger: Ledger, id: number): WorktreeRecord[] {
  return ledger.worktrees
    .filter((it) => it.status !== "removed" && it.attempt_of === id && taskIdOf(it) === id)
    .sort((a, b) => (a.attempt_number ?? 0) - (b.attempt_number ?? 0));
}

/** At most one of them will be merged, so they cannot be in each other's way. */
export function areRivals(a: Ties, b: Ties): boolean {
  const id = taskIdOf(a);
  return id !== null && id === taskIdOf(b) && [a.attempt_of, b.attempt_of].includes(id);
}

export function isMerged({ status, integration }: TaskRecord): boolean {
  return status === "completed" && integration !== null;
}

/** Merging an attempt around its task would leave the task open, and its dependents waiting. */
export function requireChosen(ledger: Ledger, record: WorktreeRecord): void {
  const task = record.task_id === null ? taskWorkedOn(ledger, record) : undefined;
  if (!task || isMerged(task)) return;
  throw refused(
    "attempt_not_chosen",
    t('"{0}" is an attempt at task #{1}. Choose it before you merge it.', record.name, task.id),
    { hint: `wtask task choose ${shellWord(record.name)}`, details: { task_id: task.id } },
  );
}

export function refuseIfAttempted(ledger: Ledger, id: number): void {
  const names = attemptsOf(ledger, id).map(({ name }) => name);
  if (names.length === 0) return;
  throw refused(
    "task_has_attempts",
    t("Task #{0} has attempts: {1}. Choose one, or remove them.", id, names.join(", ")),
    { hint: `wtask task attempts ${id}`, details: { task_id: id, attempts: names } },
  );
}
