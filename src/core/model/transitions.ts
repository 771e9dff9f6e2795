import { checkLength, invalid, now, refused, t } from "../shared";
import {
  newTaskRecord,
  type EventFields,
  type Ledger,
  type TaskRecord,
  type Transaction,
  type WorktreeRecord,
} from "../store";
import { requireStartable } from "./start-rule";
import { findTask, worktreeOfTask } from "./task";
import { settleWork } from "./work";

// The rules of a task's life, as steps that any use case can take inside its own transaction.

export interface TaskFields {
  subject: string;
  description?: string;
  blockedBy?: readonly number[];
}

export function checkTaskFields(ledger: Ledger, fields: Partial<TaskFields>): void {
  checkLength("subject", fields.subject);
  checkLength("description", fields.description);
  if (fields.subject?.trim() === "") throw invalid("empty_subject", t("A task needs a subject."));
  for (const id of fields.blockedBy ?? []) findTask(ledger, id);
}

export function insertTask(tx: Transaction, fields: TaskFields): TaskRecord {
  checkTaskFields(tx.ledger, fields);
  const task = newTaskRecord({
    id: tx.ledger.next_task_id++,
    subject: fields.subject,
    description: fields.description || null,
    blocked_by: [...new Set(fields.blockedBy)],
    status: "pending",
    created_at: now(),
    updated_at: now(),
  });
  tx.ledger.tasks.push(task);
  tx.emit("task.created", { task_id: task.id, subject: task.subject });
  return task;
}

export function markEdited(tx: Transaction, task: TaskRecord, fields: Partial<TaskFields>): void {
  checkTaskFields(tx.ledger, fields);
  refuseCycle(tx.ledger, task.id, fields.blockedBy ?? []);
  changeTask(tx, task, "task.updated", {
    subject: fields.subject ?? task.subject,
    description: (fields.description ?? task.description) || null,
    blocked_by: [...new Set(fields.blockedBy ?? task.blocked_by)],
  });
}

/** `anyway` passes over blockers, and takes over another's claim. */
export function markClaimed(
  tx: Transaction,
  task: TaskRecord,
  owner: string,
  anyway = false,
): void {
  checkLength("owner", owner);
  if (owner.trim() === "") throw invalid("empty_owner", t("A claim needs an owner."));
  refuseIfCompleted(task);
  if (task.owner === owner) return;
  requireStartable(tx.ledger, task, { owner, anyway });
  if (task.owner !== null) markReleased(tx, task);
  changeTask(tx, task, "task.claimed", { owner, status: "in_progress" }, { owner });
}

/** The caller has applied the rule in start-rule.ts. */
export function markStarted(tx: Transaction, task: TaskRecord): void {
  if (task.status === "pending") changeTask(tx, task, "task.started", { status: "in_progress" });
}

export function markCompleted(tx: Transaction, task: TaskRecord): void {
  if (task.status !== "completed") changeTask(tx, task, "task.completed", { status: "completed" });
}

export function markReopened(tx: Transaction, task: TaskRecord): void {
  if (task.status !== "completed") return;
  changeTask(tx, task, "task.reopened", { status: "pending", owner: null });
}

export function markReleased(tx: Transaction, task: TaskRecord): void {
  if (task.owner === null && task.status !== "in_progress") return;
  const status = task.status === "completed" ? "completed" : "pending";
  changeTask(tx, task, "task.released", { owner: null, status }, { owner: task.owner });
}

export function checkBindable(ledger: Ledger, task: TaskRecord): void {
  refuseIfCompleted(task);
  const bound =
    worktreeOfTask(ledger, task.id) ??
    ledger.worktrees.find(
      ({ operation }) => operation?.kind === "create" && operation.details.task_id === task.id,
    );
  if (bound) {
    throw refused(
      "task_bound",
      t('Task #{0} already has the worktree "{1}".', task.id, bound.name),
      {
        hint: `wtask task unbind ${task.id}`,
        details: { worktree: bound.name },
      },
    );
  }
}

export function markBound(tx: Transaction, task: TaskRecord, worktree: WorktreeRecord): void {
  if (worktree.task_id === task.id) return;
  checkBindable(tx.ledger, task);
  if (worktree.task_id !== null) {
    throw refused(
      "worktree_occupied",
      t('The worktree "{0}" is already for task #{1}.', worktree.name, worktree.task_id),
      { hint: `wtask task unbind ${worktree.task_id}` },
    );
  }
  worktree.task_id = task.id;
  if (worktree.attempt_of !== task.id) worktree.attempt_of = null;
  changeTask(tx, task, "task.bound", { last_worktree_key: worktree.key });
}

export function refuseIfClaimed(task: TaskRecord): void {
  if (task.owner === null) return;
  throw refused("task_claimed", t("Task #{0} is claimed by {1}.", task.id, task.owner), {
    hint: `wtask task release ${task.id}`,
    details: { owner: task.owner },
  });
}

function refuseIfCompleted(task: TaskRecord): void {
  if (task.status !== "completed") return;
  throw refused("task_completed", t("Task #{0} is completed.", task.id), {
    hint: `wtask task reopen ${task.id}`,
  });
}

function refuseCycle(ledger: Ledger, id: number, blockedBy: readonly number[]): void {
  const blockersOf = new Map(ledger.tasks.map((task) => [task.id, task.blocked_by]));
  const reached = new Set(blockedBy);
  for (const blocker of reached)
    for (const next of blockersOf.get(blocker) ?? []) reached.add(next);
  if (reached.has(id)) {
    throw invalid("task_cycle", t("Task #{0} would wait for itself, in a cycle.", id));
  }
}

export function changeTask(
  tx: Transaction,
  task: TaskRecord,
  event: string,
  changes: Partial<TaskRecord>,
  fields?: EventFields,
): void {
  Object.assign(task, changes, { updated_at: now() });
  if (changes.status && changes.status !== "in_progress") settleWork(tx.ledger, task);
  const worktree = worktreeOfTask(tx.ledger, task.id)?.name ?? null;
  tx.emit(event, { task_id: task.id, worktree, ...fields });
}
