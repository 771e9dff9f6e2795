import {
  describeTask,
  findTask,
  markClaimed,
  markCompleted,
  markEdited,
  markNoted,
  markReleased,
  markReopened,
  markStarted,
  requireStartable,
  warnOfUncommitted,
  type Task,
  type TaskFields,
} from "../model";
import type { Repository } from "../repository";
import { invalid } from "../shared";
import type { TaskRecord } from "../store";

export interface TaskUpdate extends Partial<TaskFields> {
  status?: TaskRecord["status"];
  /** "" releases the claim. */
  owner?: string;
  note?: { text: string; author: string };
}

/** A lead's changes to a task: all of them or, if one is refused, none. */
export async function updateTask(repo: Repository, id: number, update: TaskUpdate): Promise<Task> {
  const { status, owner, subject, description, blockedBy } = update;
  const changed = await repo.store.transact((tx) => {
    const task = findTask(tx.ledger, id);
    if (owner && status === "pending") {
      throw invalid("bad_call", "A task that has an owner is in progress, not pending.");
    }
    if ((subject ?? description ?? blockedBy) !== undefined) markEdited(tx, task, update);
    if (update.note) markNoted(tx, task, update.note.text, update.note.author);
    if (status && status !== "completed") markReopened(tx, task);
    if (owner === "" || status === "pending") markReleased(tx, task);
    if (owner) markClaimed(tx, task, owner);
    if (status === "in_progress" && task.status === "pending") {
      requireStartable(tx.ledger, task);
      markStarted(tx, task);
    }
    if (status === "completed") markCompleted(tx, task);
    return describeTask(tx.ledger, task);
  });
  if (status === "completed") await warnOfUncommitted(repo, id);
  return changed;
}
