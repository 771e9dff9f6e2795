import { deleteUntouchedBranch } from "../branches";
import { requireVariables } from "../config";
import type { CreatedWorktree } from "../creation";
import {
  findTask,
  get,
  keep,
  markStarted,
  recordByKey,
  requireStartable,
  worktreeOfTask,
  type Starter,
  type Worktree,
} from "../model";
import { remove, removeWithoutTrace, verdict, type Finding, type Verdict } from "../removal";
import type { Repository } from "../repository";
import {
  checkCommand,
  holdsTemporaryFiles,
  runCommand,
  type RunControls,
  type RunRequest,
} from "../run";
import { t, toWtaskError, type WtaskError } from "../shared";
import type { Transaction } from "../store";
import type { ProcessResult } from "../system";
import { createAndSetUp, warnIfSkipped } from "./create-ready";
import { noteSetupOutput } from "./setup-output";

export interface IsolatedRun {
  /** An error here is not thrown, as there may still be a kept worktree to tell of. */
  outcome: ProcessResult | WtaskError;
  /** Null if it was untouched, and is gone. `changes` are lines for a person. */
  kept: { worktree: Worktree; changes: string[] } | null;
}

/** Runs a command in a new ephemeral worktree, which stays only if something happened in it. */
export async function isolate(
  repo: Repository,
  { taskId, starter, ...request }: RunRequest & { taskId?: number; starter?: Starter },
  controls: RunControls = {},
): Promise<IsolatedRun> {
  checkCommand(request.command);
  requireVariables(repo);
  const ledger = repo.store.ledger();
  if (taskId !== undefined) requireStartable(ledger, findTask(ledger, taskId), starter);
  const readied = await createAndSetUp(repo, { ephemeral: true, taskId }, {}, controls);
  const { worktree: created, error } = warnIfSkipped(repo, readied);
  const key = created.key as string;
  let setupOutput = (): Promise<Finding[]> => Promise.resolve([]);
  const run = async (): Promise<ProcessResult> => {
    if (error) throw error;
    if (created.setup && !created.existed) setupOutput = await noteSetupOutput(repo, created.path);
    return runCommand(repo, key, request, controls);
  };
  const outcome = await run().catch(toWtaskError);

  const after = await get(repo, key);
  if (after.status === "removed") return { outcome, kept: null };
  const changes = await removeIfUntouched(repo, created, after, setupOutput);
  if (!changes) return { outcome, kept: null };
  if (taskId !== undefined) {
    await repo.store.transact((tx) => markStarted(tx, findTask(tx.ledger, taskId)));
  }
  const worktree = await keep(repo, key, { reason: "Changed by an isolated run" });
  return { outcome, kept: { worktree, changes } };
}

/** Null once it is gone; otherwise what keeps it. */
async function removeIfUntouched(
  repo: Repository,
  created: CreatedWorktree,
  after: Worktree,
  setupOutput: () => Promise<Finding[]>,
): Promise<string[] | null> {
  const key = created.key as string;
  const moved = after.head !== created.head || after.branch !== created.branch;
  try {
    if (moved || created.existed) {
      const lines = linesOf(await verdict(repo, key));
      return moved
        ? [`Now on ${after.branch ?? "no branch"} at ${String(after.head)}.`, ...lines]
        : lines;
    }
    const options = { task: "release", expected: await setupOutput() } as const;
    if (holdsTemporaryFiles(repo, key)) {
      await withoutStartedTask(repo, key, () => remove(repo, key, { ...options, automatic: true }));
      repo.warn(t('"{0}" is in the trash, with the files that it left in WTASK_TMP.', after.name));
    } else {
      await withoutStartedTask(repo, key, () => removeWithoutTrace(repo, key, options));
    }
  } catch (thrown) {
    const { message, details } = toWtaskError(thrown);
    return details.verdict ? linesOf(details.verdict as Verdict) : [message];
  }
  await deleteUntouchedBranch(repo, created);
  return null;
}

/** Removal releases a bound task, but a run that did nothing must not end somebody's claim. */
async function withoutStartedTask(
  repo: Repository,
  key: string,
  removal: () => Promise<unknown>,
): Promise<unknown> {
  const ledger = repo.store.ledger();
  const id = recordByKey(ledger, key).task_id;
  if (id === null || findTask(ledger, id).status !== "in_progress") return removal();
  const bindTo = (taskId: number | null) => (tx: Transaction) => {
    if (taskId === null || !worktreeOfTask(tx.ledger, id))
      recordByKey(tx.ledger, key).task_id = taskId;
  };
  await repo.store.transact(bindTo(null));
  try {
    return await removal();
  } catch (error) {
    await repo.store.transact(bindTo(id));
    throw error;
  }
}

function linesOf({ blocks, at_risk, noted }: Verdict): string[] {
  return [...blocks, ...at_risk, ...noted].flatMap(({ message, paths, items }) => [
    message,
    ...[...paths, ...items].map((line) => `  ${line}`),
  ]);
}
