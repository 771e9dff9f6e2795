import { changeTask, eventOf, markCompleted, markReleased, taskOfWorktree } from "../../model";
import { now } from "../../shared";
import type { TaskRecord, Transaction, WorktreeRecord } from "../../store";

export type Trash = NonNullable<WorktreeRecord["trash"]>;

/** Marks the record removed and settles its task. Returns what `reopen` needs to undo that. */
export function closeOut(
  tx: Transaction,
  record: WorktreeRecord,
  { reason, task: choice }: { reason: string | null; task: "complete" | "release" | null },
): Trash["undo"] {
  const { status, closeout } = record;
  const undo: Trash["undo"] = {
    status: status === "kept" ? "kept" : "active",
    closeout: closeout?.action === "keep" ? { ...closeout, action: "keep" } : null,
    task: null,
  };
  const task = taskOfWorktree(tx.ledger, record);
  if (task) {
    const before = stateOf(task);
    if (choice === "complete") markCompleted(tx, task);
    if (choice === "release") markReleased(tx, task);
    undo.task = { before, after: stateOf(task) };
  }
  record.status = "removed";
  record.removed_at = now();
  record.closeout = { action: "remove", reason, at: record.removed_at };
  tx.emit("worktree.closeout.remove", { ...eventOf(record), reason });
  return undo;
}

/** Brings back what the removal changed. A task that has changed since stays as it is. */
export function reopen(tx: Transaction, record: WorktreeRecord, undo: Trash["undo"]): void {
  Object.assign(record, { status: undo.status, closeout: undo.closeout, removed_at: null });
  // Otherwise the next sweep would take it away again.
  if (record.ephemeral) record.last_entered_at = now();
  const task = taskOfWorktree(tx.ledger, record);
  if (!task) return;
  const untouched = task.status === undo.task?.after.status && task.owner === undo.task.after.owner;
  const state = untouched ? undo.task?.before : {};
  changeTask(tx, task, "task.bound", { ...state, last_worktree_key: record.key }, state);
}

function stateOf({ status, owner }: TaskRecord): Pick<TaskRecord, "status" | "owner"> {
  return { status, owner };
}
