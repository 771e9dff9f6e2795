import { isDeepStrictEqual } from "node:util";
import {
  changeTask,
  checkBindable,
  hasLiveRun,
  loginName,
  markClaimed,
  markCompleted,
  refuseIfAttempted,
  refuseIfUnread,
  requireStartable,
  worktreeOfTask,
} from "../../model";
import type { Repository } from "../../repository";
import { toWtaskError, WtaskError } from "../../shared";
import type { Ledger, TaskRecord } from "../../store";
import { thisProcess } from "../../system";
import type { WorkResult } from "./pipeline";
import { hasFinishedTurn } from "./shift";

// A run's hold on a task is in the ledger, so two runs never take the same one.

/** The user's own name, so that they can step in without taking the task over. */
export function claimant(): string {
  return loginName() ?? "wtask";
}

/** Whether a run without named tasks takes it: a new one, or one that was left half done. */
export function isDue(ledger: Ledger, task: TaskRecord): boolean {
  if (task.status !== "in_progress") return task.status === "pending";
  if (!task.work || hasLiveRun(task.work)) return false;
  const record = worktreeOfTask(ledger, task.id);
  return !task.work.needs_user || (!!record && hasFinishedTurn(record));
}

/** What keeps any run from starting it, apart from its blockers. */
export function obstacleToTake(
  ledger: Ledger,
  task: TaskRecord,
  agent: string,
  attempts: string[] | null = null,
): WtaskError | null {
  try {
    refuseIfUnread(task);
    if (attempts) checkBindable(ledger, task);
    else if (!worktreeOfTask(ledger, task.id)) refuseIfAttempted(ledger, task.id);
    requireStartable(ledger, { ...task, blocked_by: [] }, { owner: claimant(), agent });
    return null;
  } catch (error) {
    return toWtaskError(error);
  }
}

/** Returns the task as it was, or null if it is not as the caller saw it. */
export function takeTask(
  repo: Repository,
  seen: TaskRecord,
  agent: string,
  attempts: string[] | null = null,
): Promise<TaskRecord | null> {
  return repo.store.transact((tx) => {
    const task = tx.ledger.tasks.find(({ id }) => id === seen.id);
    if (!task || !isDeepStrictEqual(task, seen)) return null;
    if (task.owner === null) markClaimed(tx, task, claimant());
    const work = { agent, attempts, holder: thisProcess(), needs_user: null };
    changeTask(tx, task, "task.work.started", { work }, { agent });
    return seen;
  });
}

export function isOurs(task: TaskRecord | undefined): task is TaskRecord {
  return isDeepStrictEqual(task?.work?.holder, thisProcess());
}

/** Records how it ended. False if the user has taken the task away meanwhile. */
export function letGoOfTask(
  repo: Repository,
  before: TaskRecord,
  { outcome, why, summary }: WorkResult,
): Promise<boolean> {
  return repo.store.transact((tx) => {
    const task = tx.ledger.tasks.find(({ id }) => id === before.id);
    if (!isOurs(task) || !task.work) return false;
    const work = { ...task.work, holder: null, needs_user: why };
    if (outcome === "done") {
      changeTask(tx, task, "task.work.done", { work: null, summary });
      markCompleted(tx, task);
    } else if (outcome === "passed_over") {
      const { status, owner, work: earlier } = before;
      changeTask(tx, task, "task.work.passed_over", { status, owner, work: earlier });
    } else {
      // An agent may have completed its own task, but its work has not passed.
      const changes = { status: "in_progress", work } as const;
      changeTask(tx, task, `task.work.${outcome}`, changes, why ? { reason: why.reason } : {});
    }
    return true;
  });
}
