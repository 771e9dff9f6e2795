import { withoutOtherCheckouts } from "../git";
import type { Repository } from "../repository";
import { checkLength, now, t } from "../shared";
import type { TaskRecord, Transaction, WorktreeRecord } from "../store";
import { changedEnvironment, samePath } from "../system";
import { findLive, requireLinked, requireReadable } from "./find";
import { warnOfUncommitted } from "./left-uncommitted";
import { eventOf, recordOf } from "./records";
import { obstacleToEnter, type Starter } from "./start-rule";
import { surveyWorktrees } from "./survey";
import { findTask } from "./task";
import { markCompleted, markStarted } from "./transitions";
import { describeWorktree, type Worktree } from "./worktree";

export interface KeepOptions {
  reason?: string;
  completeTask?: boolean;
}

/**
 * `origin` is where Exit goes back to; by default, the checkout that the caller is in.
 * Anyone may go in and look, so a task that cannot be started is left as it is, with a warning.
 */
export async function enter(
  repo: Repository,
  name: string,
  origin?: string,
  starter?: Starter,
): Promise<Worktree> {
  const entered = await repo.store.transact(async (tx) => {
    const facts = requireReadable(findLive(repo, await surveyWorktrees(repo, tx.ledger), name));
    if (facts.main) return facts;
    const record = recordOf(tx, facts);
    if (!samePath(repo.currentPath ?? "", facts.path)) record.origin = origin ?? repo.currentPath;
    markEntered(tx, record);
    if (record.task_id !== null)
      startOrWarn(repo, tx, findTask(tx.ledger, record.task_id), starter);
    return facts;
  });
  return describeWorktree(repo, entered);
}

/** For a program that is opened on the checkout at `top`, such as an editor. */
export function environmentFor(_repo: Repository, top: string): Record<string, string> {
  return changedEnvironment(withoutOtherCheckouts(top));
}

export async function keep(
  repo: Repository,
  name: string,
  options: KeepOptions = {},
): Promise<Worktree> {
  checkLength("reason", options.reason);
  const kept = await repo.store.transact(async (tx) => {
    const facts = requireLinked(findLive(repo, await surveyWorktrees(repo, tx.ledger), name));
    // A worktree on an unplugged disk can be kept; one in the middle of an operation cannot.
    if (facts.record.operation) requireReadable(facts);
    markKept(tx, recordOf(tx, facts), options);
    return facts;
  });
  const { task_id } = kept.record;
  if (options.completeTask && task_id !== null) await warnOfUncommitted(repo, task_id);
  return describeWorktree(repo, kept);
}

function markEntered(tx: Transaction, record: WorktreeRecord): void {
  record.status = "active";
  record.closeout = null;
  record.last_entered_at = now();
  tx.emit("worktree.enter", eventOf(record));
}

function startOrWarn(repo: Repository, tx: Transaction, task: TaskRecord, starter?: Starter): void {
  const obstacle = obstacleToEnter(tx.ledger, task, starter);
  if (!obstacle) markStarted(tx, task);
  else if (task.status === "pending") repo.warn(`${obstacle.message} ${t("It stays pending.")}`);
  else repo.warn(obstacle.message);
}

function markKept(tx: Transaction, record: WorktreeRecord, options: KeepOptions): void {
  const reason = options.reason || null;
  record.status = "kept";
  record.kept_at = now();
  record.closeout = { action: "keep", reason, at: record.kept_at };
  if (options.completeTask && record.task_id !== null) {
    markCompleted(tx, findTask(tx.ledger, record.task_id));
  }
  tx.emit("worktree.keep", eventOf(record));
  tx.emit("worktree.closeout.keep", { ...eventOf(record), reason });
}
