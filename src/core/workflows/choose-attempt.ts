import { approvedCommands } from "../config";
import {
  attemptsOf,
  changeTask,
  checkBindable,
  describeTask,
  describeWorktree,
  findLive,
  findTask,
  hasLiveRun,
  isMerged,
  markCompleted,
  recordByKey,
  requireUsable,
  surveyWorktrees,
  taskWorkedOn,
  worktreeOfTask,
  type Task,
} from "../model";
import { execute, plan, removalBlocked, workAtRisk, type RemovalPlan } from "../removal";
import type { Repository } from "../repository";
import {
  cancelled,
  invalid,
  now,
  refused,
  shellWord,
  t,
  toWtaskError,
  WtaskError,
  type Controls,
} from "../shared";
import type { Ledger, TaskRecord, Transaction, WorktreeRecord } from "../store";
import { describeAttempts, type AttemptReport } from "./compare-attempts";
import { restoreAndFollow } from "./restore";

export interface ChoiceOptions {
  /** The others go to the trash although work exists only there. */
  discard?: boolean;
  /** The others that the user has seen and wants removed, with their risks. Default: all. */
  approved?: readonly RemovalPlan[];
}

export interface AttemptChoice {
  task: Task;
  /** The attempts that went to the trash. */
  removed: string[];
  /** The first reason that another did not. Choosing again goes on from there. */
  error: WtaskError | null;
}

export interface UndoneChoice {
  task: Task;
  /** The attempt that had been chosen. */
  name: string;
  restored: string[];
  /** The first reason that another attempt stays in the trash. Undoing again goes on from there. */
  error: WtaskError | null;
}

type TaskState = Pick<TaskRecord, "status" | "owner">;

/**
 * Makes an attempt its task's worktree, and moves the other attempts to the trash. It changes
 * nothing unless all of them can go. A finished attempt completes the task.
 */
export async function chooseAttempt(
  repo: Repository,
  name: string,
  { discard, approved }: ChoiceOptions = {},
  controls: Controls = {},
): Promise<AttemptChoice> {
  const facts = requireUsable(findLive(repo, await surveyWorktrees(repo), name));
  const { key } = facts.record;
  const others = rivalsOf(repo.store.ledger(), facts.record).map((it) => it.key);
  const plans =
    approved?.filter(({ worktree }) => others.includes(worktree.key ?? "")) ??
    (await plan(repo, others));
  for (const it of plans) requireRemovable(it, facts.name, discard ?? approved !== undefined);
  const [attempt] = (await describeAttempts(repo, [await describeWorktree(repo, facts)])) as [
    AttemptReport,
  ];
  if (controls.signal?.aborted) throw cancelled();

  const going = plans.flatMap(({ worktree }) => worktree.key ?? []);
  const id = await repo.store.transact(async (tx) => {
    const { record } = requireUsable(findLive(repo, await surveyWorktrees(repo, tx.ledger), key));
    return markChosen(tx, record, going, isFinished(repo, attempt));
  });

  const removed: string[] = [];
  let error: WtaskError | null = null;
  for (const it of plans) {
    try {
      if (controls.signal?.aborted) throw cancelled();
      const reason = `"${facts.name}" was chosen`;
      removed.push((await execute(repo, it, { discard: true, reason }, controls)).name);
    } catch (thrown) {
      error ??= toWtaskError(thrown);
    }
  }
  return { task: taskNow(repo, id), removed, error };
}

/** The attempts that choosing this one would remove. Refuses if it cannot be chosen. */
export async function otherAttempts(repo: Repository, name: string): Promise<string[]> {
  const { record } = requireUsable(findLive(repo, await surveyWorktrees(repo), name));
  return rivalsOf(repo.store.ledger(), record).map(({ key }) => key);
}

/** Brings the other attempts back, and the task as it was. Without a name, for the latest choice. */
export async function undoChoice(
  repo: Repository,
  name?: string,
  controls: Controls = {},
): Promise<UndoneChoice> {
  const ledger = repo.store.ledger();
  const named =
    name === undefined
      ? undefined
      : findLive(repo, await surveyWorktrees(repo, ledger), name).record;
  const { key, choice, task } = undoable(ledger, named ?? latestChoice(ledger));

  const restored: string[] = [];
  let error: WtaskError | null = null;
  for (const other of ledger.worktrees.filter((it) => choice.others.includes(it.key))) {
    if (other.status !== "removed") continue;
    try {
      if (controls.signal?.aborted) throw cancelled();
      const back = await restoreAndFollow(repo, other.key, {}, controls);
      for (const sentence of back.lost) repo.warn(`"${back.name}": ${sentence}`);
      restored.push(back.name);
    } catch (thrown) {
      const failure = toWtaskError(thrown);
      if (failure.code === "not_in_trash") repo.warn(failure.message);
      else error ??= failure;
    }
  }
  if (!error) await repo.store.transact((tx) => markUnchosen(tx, recordByKey(tx.ledger, key)));
  return { task: taskNow(repo, task.id), name: recordByKey(ledger, key).name, restored, error };
}

function rivalsOf(ledger: Ledger, record: WorktreeRecord): WorktreeRecord[] {
  const task = record.attempt_of === null ? undefined : taskWorkedOn(ledger, record);
  if (task?.id !== record.attempt_of) {
    throw invalid("not_an_attempt", t('"{0}" is not an attempt at a task.', record.name), {
      hint: "wtask task attempts ID",
    });
  }
  const bound = worktreeOfTask(ledger, task.id);
  if (bound?.key !== record.key) refuseIfMerged(task);
  // A worktree that somebody bound by hand is not ours to replace.
  if (bound && bound.attempt_of !== task.id) checkBindable(ledger, { ...task, status: "pending" });
  return attemptsOf(ledger, task.id).filter(({ key }) => key !== record.key);
}

function requireRemovable(
  { worktree, verdict }: RemovalPlan,
  chosen: string,
  discard: boolean,
): void {
  if (verdict.blocks.length > 0) throw removalBlocked(worktree.name, verdict);
  if (discard || verdict.at_risk.length === 0) return;
  const { code, message, details } = workAtRisk(worktree.name, verdict, verdict.at_risk);
  throw refused(code, message, {
    hint: `Nothing was chosen. To move it to the trash all the same: wtask task choose ${shellWord(chosen)} --discard`,
    details,
  });
}

/** What `wtask work` asks before it completes a task. */
function isFinished(
  repo: Repository,
  { outcome, files, uncommitted, verified }: AttemptReport,
): boolean {
  if (outcome !== "done" || !files || uncommitted !== 0) return false;
  return verified === "passed" || approvedCommands(repo, "verify")?.length === 0;
}

function markChosen(
  tx: Transaction,
  record: WorktreeRecord,
  others: string[],
  finished: boolean,
): number {
  rivalsOf(tx.ledger, record);
  const task = findTask(tx.ledger, record.attempt_of ?? 0);
  const bound = worktreeOfTask(tx.ledger, task.id);
  const before = { ...stateOf(task), work: task.work, summary: task.summary };
  if (bound === record) {
    record.choice ??= {
      others: [],
      replaced: null,
      task: { before, after: stateOf(task) },
      at: now(),
    };
    record.choice.others = [...new Set([...record.choice.others, ...others])];
    return task.id;
  }
  if (bound) bound.task_id = null;
  record.task_id = task.id;
  const status = finished ? task.status : "in_progress";
  const summary = finished ? (record.work?.summary ?? record.last_turn?.summary ?? null) : null;
  // From here on, the task needs what this attempt needs.
  const needs_user = record.work?.needs_user ?? null;
  const work = hasLiveRun(task.work) ? task.work : task.work && { ...task.work, needs_user };
  changeTask(tx, task, "task.bound", { last_worktree_key: record.key, status, summary, work });
  if (finished) markCompleted(tx, task);
  const replaced = bound?.key ?? null;
  record.choice = { others, replaced, task: { before, after: stateOf(task) }, at: now() };
  return task.id;
}

function markUnchosen(tx: Transaction, record: WorktreeRecord): void {
  const { choice, task } = undoable(tx.ledger, record);
  const { before, after } = choice.task;
  const isUntouched = task.status === after.status && task.owner === after.owner;
  const earlier = attemptsOf(tx.ledger, task.id).find(({ key }) => key === choice.replaced);
  const work = hasLiveRun(task.work) ? task.work : before.work && { ...before.work, holder: null };
  // Left completed, it would let its dependents start without its work.
  const changes = isUntouched || task.status === "completed" ? { ...before, work } : {};
  changeTask(
    tx,
    task,
    "task.unbound",
    { ...changes, last_worktree_key: null },
    stateOf({ ...task, ...changes }),
  );
  Object.assign(record, { task_id: null, choice: null });
  if (!earlier) return;
  earlier.task_id = task.id;
  changeTask(tx, task, "task.bound", { last_worktree_key: earlier.key });
}

function latestChoice(ledger: Ledger): WorktreeRecord | undefined {
  return ledger.worktrees
    .filter(({ choice, task_id }) => choice && task_id !== null)
    .sort((a, b) => (b.choice?.at ?? 0) - (a.choice?.at ?? 0))[0];
}

function undoable(
  ledger: Ledger,
  record: WorktreeRecord | undefined,
): { key: string; choice: NonNullable<WorktreeRecord["choice"]>; task: TaskRecord } {
  if (!record?.choice || record.task_id === null || record.task_id !== record.attempt_of)
    throw refused("nothing_to_undo", t("There is no choice to undo."));
  const task = findTask(ledger, record.task_id);
  refuseIfMerged(task);
  if (record.status === "removed") {
    throw refused("worktree_removed", t('The worktree "{0}" has been removed.', record.name), {
      hint: `wtask restore ${shellWord(record.name)}`,
    });
  }
  return { key: record.key, choice: record.choice, task };
}

function refuseIfMerged(task: TaskRecord): void {
  if (!isMerged(task)) return;
  throw refused(
    "task_completed",
    t("Task #{0} is completed and merged, so its attempt stays chosen.", task.id),
    {
      hint: `wtask task reopen ${task.id}`,
    },
  );
}

function stateOf({ status, owner }: TaskRecord): TaskState {
  return { status, owner };
}

function taskNow(repo: Repository, id: number): Task {
  const ledger = repo.store.ledger();
  return describeTask(ledger, findTask(ledger, id));
}
