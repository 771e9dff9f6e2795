import type { Repository } from "../repository/repository";
import { invalid } from "../shared/errors";
import type { TaskRecord } from "../store/schema";
import { describeTask, findTask, type Task } from "../model/task";
import * as rules from "../model/transitions";

export interface TaskUpdate extends Partial<rules.TaskFields> {
  status?: TaskRecord["status"];
  /** "" releases the claim. */
  owner?: string;
}

/** A lead's changes to a task: all of them or, if one is refused, none. */
export function updateTask(repo: Repository, id: number, update: TaskUpdate): Promise<Task> {
  const { status, owner, subject, description, blockedBy } = update;
  return repo.store.transact((tx) => {
    const task = findTask(tx.ledger, id);
    if (owner && status === "pending") {
      throw invalid("bad_call", "A task that has an owner is in progress, not pending.");
    }
    if ((subject ?? description ?? blockedBy) !== undefined) rules.markEdited(tx, task, update);
    if (status && status !== "completed") rules.markReopened(tx, task);
    if (owner === "" || status === "pending") rules.markReleased(tx, task);
    if (owner) rules.markClaimed(tx, task, owner);
    if (status === "in_progress") rules.markStarted(tx, task);
    if (status === "completed") rules.markCompleted(tx, task);
    return describeTask(tx.ledger, task);
  });
}
