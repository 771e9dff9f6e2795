import {
  describeTask,
  findLive,
  findTask,
  markClaimed,
  markCompleted,
  markReleased,
  refuseIfAttempted,
  refuseIfUnread,
  requireUsable,
  surveyWorktrees,
  warnOfUncommitted,
  worktreeOfTask,
  type Task,
} from "../model";
import type { Repository } from "../repository";
import { refused } from "../shared";
import type { Ledger, TaskRecord, Transaction } from "../store";
import { markTold } from "./news";

// A teammate works on one task at a time. The ledger alone says which, so a restart loses nothing.

/** Also lets go of the owner's completed tasks, whose folders were usable until now. */
export function claimNext(repo: Repository, owner: string, id: number): Promise<Task> {
  return repo.store.transact(async (tx) => {
    const task = findTask(tx.ledger, id);
    const earlier = tasksOf(tx.ledger, owner).filter((other) => other !== task);
    const unfinished = earlier.find(({ status }) => status !== "completed");
    if (unfinished && task.owner !== owner) {
      throw refused("claim_open", `You have already claimed task #${unfinished.id}.`);
    }
    if (task.owner !== owner) refuseIfUnread(task);
    markClaimed(tx, task, owner);
    if (worktreeOfTask(tx.ledger, id)) await verifiedFolder(repo, tx.ledger, task);
    else refuseIfAttempted(tx.ledger, id);
    for (const other of earlier) {
      if (other.status !== "completed") continue;
      markReleased(tx, other);
      markTold(tx.ledger, other, owner);
    }
    markTold(tx.ledger, task, owner);
    return describeTask(tx.ledger, task);
  });
}

export async function completeClaim(repo: Repository, owner: string, id?: number): Promise<Task> {
  const task = await changeClaim(repo, owner, id, markCompleted);
  await warnOfUncommitted(repo, task.id);
  return task;
}

export function releaseClaim(repo: Repository, owner: string, id?: number): Promise<Task> {
  return changeClaim(repo, owner, id, markReleased);
}

/** The folder of the owner's task, checked against git and the disk just now. */
export async function claimedFolder(repo: Repository, owner: string): Promise<string> {
  const ledger = repo.store.ledger();
  return verifiedFolder(repo, ledger, heldTask(ledger, owner));
}

async function verifiedFolder(repo: Repository, ledger: Ledger, task: TaskRecord): Promise<string> {
  const record = worktreeOfTask(ledger, task.id);
  if (!record) throw refused("no_worktree", `Task #${task.id} has no worktree.`);
  return requireUsable(findLive(repo, await surveyWorktrees(repo, ledger), record.key)).path;
}

function changeClaim(
  repo: Repository,
  owner: string,
  id: number | undefined,
  change: (tx: Transaction, task: TaskRecord) => void,
): Promise<Task> {
  return repo.store.transact((tx) => {
    const task = id === undefined ? heldTask(tx.ledger, owner) : findTask(tx.ledger, id);
    if (task.owner !== owner) throw refused("no_claim", `You have not claimed task #${task.id}.`);
    change(tx, task);
    markTold(tx.ledger, task, owner, ["status"]);
    return describeTask(tx.ledger, task);
  });
}

export function heldTask(ledger: Ledger, owner: string): TaskRecord {
  const held = tasksOf(ledger, owner).sort((a, b) => b.updated_at - a.updated_at);
  const unfinished = held.filter(({ status }) => status !== "completed");
  // Only the user can give one owner several; a guess would put the work in the wrong worktree.
  if (unfinished.length > 1) {
    const ids = unfinished.map(({ id }) => `#${id}`).join(", ");
    throw refused("claim_open", `You have claimed several tasks: ${ids}.`);
  }
  const task = unfinished[0] ?? held[0];
  if (!task) throw refused("no_claim", "You have not claimed a task.");
  return task;
}

function tasksOf(ledger: Ledger, owner: string): TaskRecord[] {
  return ledger.tasks.filter((task) => task.owner === owner);
}
