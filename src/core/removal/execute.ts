import {
  describeWorktree,
  eventOf,
  findLive,
  surveyWorktrees,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { isLeaseOf, serverLeases, stopIn } from "../run";
import { runTeardown } from "../setup";
import { cancelled, checkLength, failed, refused, t, type Controls } from "../shared";
import type { Ledger, WorktreeRecord } from "../store";
import { asRemovable } from "./lost-folder";
import { unfinishedTask, type RemovalPlan } from "./plan";
import { removalBlocked, taskUnfinished, workAtRisk } from "./refusals";
import { dependsOnMerging, fateOfTask, type TaskChoice } from "./task-fate";
import { deleteEntry, isTrashed } from "./trash/delete";
import { beginRemoval, moveToTrash } from "./trash/move-in";
import { beyondApproval, type Finding, type Verdict } from "./verdict/finding";
import { inspect, type Inspection } from "./verdict/inspect";
import { findBlocks, isDisplaced, windowRisks } from "./verdict/users";
import { askWindows } from "./windows/ask";
import { putAside } from "./windows/unsaved-copies";
import { takeUnsaved } from "./windows/unsaved-record";

export interface RemovalOptions {
  /** Approves what the plan shows to be at risk, and nothing more. */
  discard?: boolean;
  reason?: string;
  /** What becomes of its task. Required if that is unfinished. */
  task?: TaskChoice;
  /** Nobody asked for it, so whatever is only noted stops it too. */
  automatic?: boolean;
  /** What an automatic removal may find noted, and still go on. */
  expected?: Finding[];
  skipTeardown?: boolean;
  /** Processes that do not count as running inside, with all that they started. */
  excused?: readonly number[];
  /** Asked again under the lock, just before the folder moves. It throws to stop the removal. */
  guard?: (ledger: Ledger, facts: WorktreeFacts) => void;
}

export type RemovedWorktree = Worktree & { discarded: Finding[] };

/** Checks again, and stops if more is at risk than the plan showed. */
export async function execute(
  repo: Repository,
  { worktree, verdict, lifted = [] }: RemovalPlan,
  options: RemovalOptions = {},
  controls: Controls = {},
): Promise<RemovedWorktree> {
  const inspection = await inspectNow(repo, worktree.key ?? worktree.path, options);
  const approved = [...lifted, ...(options.discard ? verdict.at_risk : [])];
  return carryOut(repo, inspection, approved, options, controls);
}

/** Plan and execution in one, for a caller that shows nothing in between. */
export async function remove(
  repo: Repository,
  name: string,
  options: RemovalOptions = {},
  controls: Controls = {},
): Promise<RemovedWorktree> {
  const inspection = await inspectNow(repo, name, options);
  const approved = options.discard ? inspection.verdict.at_risk : [];
  return carryOut(repo, inspection, approved, options, controls);
}

/** An automatic removal that leaves neither trash nor record. It refuses as `remove` does. */
export async function removeWithoutTrace(
  repo: Repository,
  name: string,
  options: Pick<RemovalOptions, "reason" | "task" | "expected"> = {},
  controls: Controls = {},
): Promise<RemovedWorktree> {
  const removed = await remove(repo, name, { ...options, automatic: true }, controls);
  const record = repo.store.ledger().worktrees.find(({ key }) => key === removed.key);
  if (record && isTrashed(record)) await deleteEntry(repo, record, "trash.emptied");
  await repo.store.transact(({ ledger }) => {
    ledger.worktrees = ledger.worktrees.filter(
      (it) => it.key !== removed.key || it.status !== "removed",
    );
  });
  return { ...removed, trash: null };
}

async function inspectNow(
  repo: Repository,
  name: string,
  { reason, automatic, task, excused }: RemovalOptions,
): Promise<Inspection> {
  checkLength("reason", reason);
  const { problem } = repo.store.ledgerFile.read();
  if (problem) throw problem;
  const all = await surveyWorktrees(repo);
  return inspect(repo, all, asRemovable(repo, all, findLive(repo, all, name)), {
    thorough: automatic,
    quiet: !automatic && !dependsOnMerging(task),
    excused,
  });
}

async function carryOut(
  repo: Repository,
  first: Inspection,
  approved: Finding[],
  options: RemovalOptions,
  controls: Controls,
): Promise<RemovedWorktree> {
  const { name, path } = first.facts;
  const identity = first.facts.record.key || path;
  let inspection = first;
  requireApproval(name, inspection.verdict, approved, options);
  requireTaskChoice(repo.store.ledger(), inspection.facts, options);
  options.guard?.(repo.store.ledger(), first.facts);

  if (!options.skipTeardown && (await runTeardown(repo, first.facts, controls))) {
    inspection = await inspectNow(repo, identity, options);
    requireApproval(name, inspection.verdict, approved, options);
  }
  if (controls.signal?.aborted) throw cancelled();
  // Only now, as teardown may need them. They may write files as they end.
  if ((await stopIn(repo, inspection.facts, ["servers", "background"])).length > 0) {
    inspection = await inspectNow(repo, identity, options);
    requireApproval(name, inspection.verdict, approved, options);
  }
  if (!isDisplaced(inspection.facts)) await dismissWindows(repo, inspection, approved);

  const { facts, verdict } = inspection;
  const begun = await repo.store.transact(async (tx) => {
    const all = await surveyWorktrees(repo, tx.ledger);
    const current = asRemovable(repo, all, findLive(repo, all, identity));
    requireUnblocked(name, { ...verdict, blocks: findBlocks(repo, all, current) }, approved);
    requireUnchanged(repo, facts, current, options);
    options.guard?.(tx.ledger, current);
    requireTaskChoice(tx.ledger, current, options);
    const task = options.task ? fateOfTask(options.task, verdict) : null;
    const closeout = { reason: options.reason || null, task };
    return beginRemoval(repo, tx, current, closeout);
  });
  const record = await moveToTrash(repo, begun, inspection);
  for (const { kind, message } of verdict.noted) if (kind === "dependents") repo.warn(message);
  const discarded = verdict.at_risk.filter(({ kind }) => kind !== "folder_missing");
  if (discarded.length > 0) repo.store.log("worktree.discard", { ...eventOf(record), discarded });
  return { ...(await describeWorktree(repo, removedFacts(facts, record))), discarded };
}

function requireApproval(
  name: string,
  verdict: Verdict,
  approved: Finding[],
  { automatic, expected = [] }: RemovalOptions,
): void {
  requireUnblocked(name, verdict, approved);
  const objections = automatic
    ? [...verdict.at_risk, ...beyondApproval(verdict.noted, expected)]
    : beyondApproval(verdict.at_risk, approved);
  if (objections.length > 0) throw workAtRisk(name, verdict, objections);
}

/** Only a lock can be approved, and only for the reason that was shown. */
function requireUnblocked(name: string, verdict: Verdict, approved: Finding[]): void {
  const blocks = verdict.blocks.filter(
    ({ kind, message }) => kind !== "locked" || !approved.some((it) => it.message === message),
  );
  if (blocks.length > 0) throw removalBlocked(name, { ...verdict, blocks });
}

function requireTaskChoice(ledger: Ledger, facts: WorktreeFacts, options: RemovalOptions): void {
  const task = unfinishedTask(ledger, facts);
  if (task && !options.task) throw taskUnfinished(facts.name, task);
}

/** What was judged must be what is moved, and nobody has come to keep or use it since. */
function requireUnchanged(
  repo: Repository,
  judged: WorktreeFacts,
  now: WorktreeFacts,
  options: RemovalOptions,
): void {
  const fields = ["path", "gitDir", "head", "branch", "health"] as const;
  const uses = ["status", "last_entered_at", "last_command_at"] as const;
  const changed =
    fields.some((field) => judged[field] !== now[field]) ||
    serverLeases(repo, now.path).some((it) => isLeaseOf(repo, now.record.key, it)) ||
    judged.record.task_id !== now.record.task_id ||
    (options.automatic && uses.some((field) => judged.record[field] !== now.record[field]));
  if (!changed) return;
  throw refused("worktree_changed", t('"{0}" changed while it was checked. Try again.', now.name));
}

/** They go before the folder moves, so that no auto-save brings the old path back. */
async function dismissWindows(
  repo: Repository,
  { facts, verdict }: Inspection,
  approved: Finding[],
): Promise<void> {
  const unsaved = approved.flatMap(({ kind, paths }) => (kind === "unsaved" ? paths : []));
  const knownSilent = verdict.at_risk.some(({ kind }) => kind === "window_silent");
  const request = { type: "leave", approved: unsaved } as const;
  const replies = await askWindows(repo, facts.path, request, knownSilent ? 2000 : undefined);
  const objections = beyondApproval(windowRisks(replies), approved);
  if (objections.length > 0) {
    const at_risk = [...verdict.at_risk, ...objections];
    throw workAtRisk(facts.name, { ...verdict, at_risk }, objections);
  }
  const error = replies.find(({ answer }) => answer?.error)?.answer?.error;
  if (error) throw failed("window_stayed", t("A window could not leave it: {0}", error));
  const { path, gitDir, health } = facts;
  if (!gitDir || health !== "ok") return;
  // What is still recorded was left by a window that has closed, or does not answer.
  await takeUnsaved(
    gitDir,
    () => true,
    (editor) => putAside(repo, { path, gitDir }, editor),
  );
}

function removedFacts(facts: WorktreeFacts, record: WorktreeRecord): WorktreeFacts {
  return { ...facts, record, gitDir: null, lock: null, health: "ok" };
}
