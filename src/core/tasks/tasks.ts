import {
  changeTask,
  checkBindable,
  checkTaskFields,
  describeTask,
  describeTasks,
  findLive,
  findTask,
  insertTask,
  markBound,
  markClaimed,
  markCompleted,
  markEdited,
  markReleased,
  markReopened,
  obstacleToEnter,
  obstacleToStart,
  recordOf,
  refuseIfAttempted,
  refuseIfClaimed,
  requireLinked,
  requireUsable,
  surveyWorktrees,
  warnOfUncommitted,
  worktreeOfTask,
  type Starter,
  type Task,
  type TaskFields,
} from "../model";
import type { Repository } from "../repository";
import { refused, t, toWtaskError, WtaskError } from "../shared";
import type { Ledger, TaskRecord, Transaction } from "../store";

export function list(repo: Repository): Task[] {
  const ledger = repo.store.ledger();
  return describeTasks(ledger, ledger.tasks);
}

export function get(repo: Repository, id: number): Task {
  const ledger = repo.store.ledger();
  return describeTask(ledger, findTask(ledger, id));
}

export async function add(repo: Repository, fields: TaskFields): Promise<Task> {
  checkTaskFields(repo.store.ledger(), fields);
  return repo.store.transact((tx) => describeTask(tx.ledger, insertTask(tx, fields)));
}

/** Changes the fields that are given. `blockedBy` replaces the whole list. */
export function edit(repo: Repository, id: number, fields: Partial<TaskFields>): Promise<Task> {
  return update(repo, id, (tx, task) => markEdited(tx, task, fields));
}

/** What a person is to be told before starting the task, if anything. */
export function obstacle(repo: Repository, id: number, starter?: Starter): WtaskError | null {
  const ledger = repo.store.ledger();
  return obstacleToStart(ledger, findTask(ledger, id), starter);
}

/** The same before going to its worktree. */
export function obstacleToVisit(repo: Repository, id: number): WtaskError | null {
  const ledger = repo.store.ledger();
  return obstacleToEnter(ledger, findTask(ledger, id));
}

export function claim(
  repo: Repository,
  id: number,
  owner: string,
  anyway?: boolean,
): Promise<Task> {
  return update(repo, id, (tx, task) => markClaimed(tx, task, owner, anyway));
}

export function release(repo: Repository, id: number): Promise<Task> {
  return update(repo, id, markReleased);
}

export async function complete(repo: Repository, id: number): Promise<Task> {
  const task = await update(repo, id, markCompleted);
  await warnOfUncommitted(repo, id);
  return task;
}

export function reopen(repo: Repository, id: number): Promise<Task> {
  return update(repo, id, markReopened);
}

export function bind(repo: Repository, id: number, worktree: string): Promise<Task> {
  return update(repo, id, async (tx, task) => {
    const found = findLive(repo, await surveyWorktrees(repo, tx.ledger), worktree);
    markBound(tx, task, recordOf(tx, requireUsable(requireLinked(found))));
  });
}

export function unbind(repo: Repository, id: number): Promise<Task> {
  return update(repo, id, (tx, task) => {
    const worktree = worktreeOfTask(tx.ledger, id);
    if (!worktree) return;
    refuseIfClaimed(task);
    changeTask(tx, task, "task.unbound", {});
    worktree.task_id = null;
  });
}

/** Returns the task as it was. Its text stays in the event log. */
export function remove(repo: Repository, id: number): Promise<Task> {
  return update(repo, id, (tx, task) => {
    const { ledger } = tx;
    checkRemovable(ledger, task);
    ledger.tasks = ledger.tasks.filter((other) => other !== task);
    if (task.imported_as) ledger.deleted_imports.push(task.imported_as);
    for (const other of ledger.tasks) other.blocked_by = other.blocked_by.filter((by) => by !== id);
    for (const worktree of ledger.worktrees) {
      if (worktree.task_id === id) worktree.task_id = null;
      if (worktree.attempt_of === id) worktree.attempt_of = null;
    }
    tx.emit("task.deleted", { task_id: id, subject: task.subject, description: task.description });
  });
}

/** Why the task cannot be deleted, to say before asking whether to. */
export function obstacleToRemove(repo: Repository, id: number): WtaskError | null {
  const ledger = repo.store.ledger();
  try {
    checkRemovable(ledger, findTask(ledger, id));
    return null;
  } catch (error) {
    return toWtaskError(error);
  }
}

/** The tasks that wait for this one, however indirectly. It cannot wait for them. */
export function waitingFor(repo: Repository, id: number): number[] {
  const { tasks } = repo.store.ledger();
  const reached = new Set([id]);
  for (const blocker of reached)
    for (const task of tasks) if (task.blocked_by.includes(blocker)) reached.add(task.id);
  return [...reached].slice(1);
}

function checkRemovable(ledger: Ledger, task: TaskRecord): void {
  const name = worktreeOfTask(ledger, task.id)?.name;
  if (task.status !== "completed") refuseIfClaimed(task);
  if (name !== undefined) {
    throw refused(
      "task_bound",
      t(
        'Task #{0} cannot be deleted while it has the worktree "{1}". Remove the worktree first.',
        task.id,
        name,
      ),
      { hint: `To keep the worktree: wtask task unbind ${task.id}`, details: { worktree: name } },
    );
  }
  // Its worktree may be in the making. A completed task can be deleted.
  checkBindable(ledger, { ...task, status: "pending" });
  refuseIfAttempted(ledger, task.id);
}

async function update(
  repo: Repository,
  id: number,
  change: (tx: Transaction, task: TaskRecord) => void | Promise<void>,
): Promise<Task> {
  findTask(repo.store.ledger(), id);
  return repo.store.transact(async (tx) => {
    const task = findTask(tx.ledger, id);
    await change(tx, task);
    return describeTask(tx.ledger, task);
  });
}
