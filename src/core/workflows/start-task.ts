import { requireHead } from "../git";
import { withParents } from "../merged";
import {
  describeTask,
  enter,
  findTask,
  get,
  warnOfUncommittedBlockers,
  worktreeOfTask,
  type Starter,
  type Task,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { runSetup } from "../setup";
import { hasErrorCode, shellWord, t, toWtaskError, type Controls } from "../shared";
import { getWithParents } from "../state";
import {
  adoptBlockers,
  claim,
  claimNext,
  hasCompleted,
  hasWorkOf,
  markTold,
  releaseClaim,
  updateTask,
  type TaskUpdate,
} from "../tasks";
import { createReady } from "./create-ready";
import { updateAndFollow } from "./update";

// However a task is started, its worktree first gets the work of its completed blockers.

export async function claimTask(
  repo: Repository,
  id: number,
  owner: string,
  anyway?: boolean,
  controls?: Controls,
): Promise<Task> {
  return withBlockersWork(repo, await claim(repo, id, owner, anyway), controls);
}

/** A teammate's claim. The claim comes first, so that of two rivals only one makes a worktree. */
export async function claimNextTask(
  repo: Repository,
  owner: string,
  id: number,
  controls?: Controls,
): Promise<Task> {
  const wasHeld = findTask(repo.store.ledger(), id).owner === owner;
  const task = await claimNext(repo, owner, id);
  try {
    if (task.worktree === null) await createReady(repo, { taskId: id }, controls);
    else {
      await finishSetup(repo, task.worktree, controls);
      await bringBlockersWork(repo, id, controls);
    }
  } catch (error) {
    // The cause matters more than a claim that someone else has ended meanwhile.
    if (!wasHeld) await releaseClaim(repo, owner, id).catch(() => undefined);
    throw error;
  }
  return repo.store.transact(({ ledger }) => {
    const claimed = findTask(ledger, id);
    if (claimed.owner === owner) markTold(ledger, claimed, owner, ["worktree"]);
    return describeTask(ledger, claimed);
  });
}

/** A claim that was cancelled leaves its worktree half set up. */
async function finishSetup(repo: Repository, name: string, controls?: Controls): Promise<void> {
  const { setup, path } = await get(repo, name);
  if (setup?.state === "failed")
    repo.warn(t('The setup of "{0}" has failed, so it may not be ready.', name));
  if (setup?.state !== "cancelled") return;
  try {
    await runSetup(repo, path, controls);
  } catch (error) {
    if (!hasErrorCode(error, "setup_failed")) throw error;
    const { message, details } = toWtaskError(error);
    repo.warn(`${message}\n${String(details.output)}`);
  }
}

export async function changeTaskAsLead(
  repo: Repository,
  id: number,
  update: TaskUpdate,
): Promise<Task> {
  const task = await updateTask(repo, id, update);
  const starts =
    task.status === "in_progress" && (!!update.owner || update.status === "in_progress");
  return starts ? withBlockersWork(repo, task) : task;
}

export async function enterAndStart(
  repo: Repository,
  name: string,
  origin?: string,
  starter?: Starter,
  controls?: Controls,
): Promise<Worktree> {
  const waiting = repo.store.ledgerFile
    .read()
    .ledger.tasks.filter(({ status, blocked_by }) => status === "pending" && blocked_by.length > 0);
  const entered = await enter(repo, name, origin, starter);
  const id = waiting.find((task) => task.id === entered.task_id)?.id;
  if (id === undefined || findTask(repo.store.ledger(), id).status === "pending") return entered;
  await bringBlockersWork(repo, id, controls);
  return getWithParents(repo, entered.path);
}

async function withBlockersWork(repo: Repository, task: Task, controls?: Controls): Promise<Task> {
  await bringBlockersWork(repo, task.id, controls);
  return task;
}

/** The task has started by now, so a worktree that cannot be updated is left as it is, with a warning. */
export async function bringBlockersWork(
  repo: Repository,
  id: number,
  controls: Controls = {},
): Promise<void> {
  const ledger = repo.store.ledger();
  const record = worktreeOfTask(ledger, id);
  if (!record || !hasCompleted(ledger, findTask(ledger, id).blocked_by)) return;
  await warnOfUncommittedBlockers(repo, findTask(ledger, id).blocked_by);
  try {
    const { worktree, works } = await adoptBlockers(repo, await get(repo, record.key));
    const [{ parents } = worktree] = await withParents(repo, [worktree]);
    const wanted = works.filter((it) => it.landedIn !== null || parents.includes(it.record.name));
    const head = requireHead(worktree);
    const has = await Promise.all(wanted.map((work) => hasWorkOf(repo, head, work)));
    if (!has.includes(false)) return;
    controls.onProgress?.(t('Bringing the work of its blockers into "{0}"…', record.name));
    await updateAndFollow(repo, record.key, { leaveUncommitted: true, onlyClean: true }, controls);
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) throw error;
    repo.warn(
      t(
        '"{0}" lacks the work of its blockers. {1}\nTo get it: wtask update {2}',
        record.name,
        toWtaskError(error).message,
        shellWord(record.name),
      ),
    );
  }
}
