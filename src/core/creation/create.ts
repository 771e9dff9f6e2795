import { rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkOut, runCheckoutHook, setCone } from "../checkout";
import { approvedCommands, isUntrusted } from "../config";
import { shareCryptKeys } from "../git";
import { withParents } from "../merged";
import {
  describeWorktree,
  eventOf,
  findTask,
  insertTask,
  markBound,
  notePullSource,
  recordByKey,
  requireUsable,
  surveyFor,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { provisionFiles } from "../setup";
import { cancelled, failed, hasErrorCode, t, toWtaskError, type Controls } from "../shared";
import type { Transaction, WorktreeRecord } from "../store";
import { applyChanges } from "./carry-changes";
import { coneOf, planCreation, type CreateRequest, type CreationPlan } from "./creation-plan";
import { register, undoRegistration, UNFILLED_MARK, type Registered } from "./register";

export type CreatedWorktree = Worktree & {
  existed: boolean;
  /** It existed, and has now got its pull request's new commits. */
  updated?: boolean;
};

/**
 * Check, register, check out, confirm with git, and only then bind the task. It returns once the
 * files are there. `setup` on the result says whether commands remain to be run.
 */
export async function create(
  repo: Repository,
  request: CreateRequest,
  controls: Controls = {},
): Promise<CreatedWorktree> {
  const plan = await planCreation(repo, request, controls);
  const attempt = (tx: Transaction): ReturnType<typeof register> => register(repo, tx, plan);
  let registration = await repo.store.transact(attempt);
  // The same request is under way in another process.
  while (registration.outcome === "exists" && registration.facts.busyWith === "create") {
    await sleep(100, undefined, { signal: controls.signal });
    registration = await repo.store.transact(attempt);
  }
  if (registration.outcome === "exists") {
    const facts = requireUsable(registration.facts);
    const remote = plan.start.pullSource?.remote;
    if (remote && !facts.record.pull_source?.remote)
      await notePullSource(repo, facts.record.key, { remote });
    return describeCreated(repo, facts, true);
  }

  const { record } = registration;
  let facts: WorktreeFacts;
  try {
    await fill(repo, registration, plan, controls);
    const setup = await prepare(repo, registration, plan, controls);
    if (controls.signal?.aborted) throw cancelled();
    facts = await repo.store.transact((tx) => {
      const stored = Object.assign(recordByKey(tx.ledger, record.key), { setup });
      return confirmCreation(repo, tx, stored, request);
    });
  } catch (error) {
    // The files go first, as that can take long and needs no lock.
    await rm(record.path, { recursive: true, force: true }).catch(() => undefined);
    await repo.store.transact((tx) =>
      undoRegistration(repo, tx, recordByKey(tx.ledger, record.key), error),
    );
    throw error;
  }
  if (!isUntrusted(record)) {
    await runCheckoutHook(
      repo,
      { path: record.path, commit: plan.start.base.commit },
      plan.settings,
      controls,
    );
  }
  return describeCreated(repo, facts, false);
}

async function describeCreated(
  repo: Repository,
  facts: WorktreeFacts,
  existed: boolean,
): Promise<CreatedWorktree> {
  const described = await describeWorktree(repo, facts);
  const [worktree = described] = await withParents(repo, [described]);
  return { ...worktree, existed };
}

/** Ends the operation, once git confirms the worktree, and binds its task. */
export async function confirmCreation(
  repo: Repository,
  tx: Transaction,
  record: WorktreeRecord,
  { newTask, taskId, attempt }: Pick<CreateRequest, "newTask" | "taskId" | "attempt">,
): Promise<WorktreeFacts> {
  record.operation = null;
  const facts = (await surveyFor(repo, record.key, tx.ledger)).find((it) => it.record === record);
  if (facts?.health !== "ok")
    throw failed("not_registered", t("Git did not register {0}.", record.path));
  if (newTask) markBound(tx, insertTask(tx, newTask), record);
  else if (taskId !== undefined && !attempt) markBound(tx, findTask(tx.ledger, taskId), record);
  tx.emit("worktree.create.after", {
    ...eventOf(record),
    path: record.path,
    branch: record.branch,
  });
  return facts;
}

/** What the worktree is no good without. */
async function fill(
  repo: Repository,
  { record, gitDir }: Registered,
  plan: CreationPlan,
  controls: Controls,
): Promise<void> {
  const { base } = plan.start;
  const cone = coneOf(plan);
  const empty = { path: record.path, gitDir, commit: base.commit, sparse: cone.length > 0 };
  controls.onProgress?.(t("Checking out {0}…", base.ref));
  shareCryptKeys(repo, gitDir);
  await setCone(repo, empty, cone);
  await checkOut(repo, empty, controls, plan.settings);
  rmSync(join(gitDir, UNFILLED_MARK));
  if (plan.changes) await applyChanges(repo, record.path, plan.changes);
}

/** What may fail and still leave a usable worktree. Returns the state of its setup. */
async function prepare(
  repo: Repository,
  { record, gitDir }: Registered,
  plan: CreationPlan,
  controls: Controls,
): Promise<WorktreeRecord["setup"]> {
  if (isUntrusted(record)) return { state: "pending", step: null };
  const choices = { globs: plan.request.includeGlobs, cone: coneOf(plan), settings: plan.settings };
  try {
    await provisionFiles(repo, { path: record.path, gitDir }, choices, controls);
    return approvedCommands(repo, "setup")?.length === 0 ? null : { state: "pending", step: null };
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) throw error;
    repo.warn(toWtaskError(error).message);
    return { state: "failed", step: null };
  }
}
