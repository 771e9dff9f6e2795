import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { requireTrusted } from "../config";
import {
  findPausedCommand,
  gitDirOf,
  Git,
  readGitSettings,
  shortRefName,
  type GitSettings,
} from "../git";
import {
  currentAgent,
  describeWorktrees,
  isAtWork,
  surveyWorktrees,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { cancelled, refused, t, toWtaskError, WtaskError, type Controls } from "../shared";
import { liveLeases } from "../store";
import { uniqueKey } from "../system";
import { areFewAndUnedited } from "./few-files";
import { mergeQuickly, mergesPlainly, type QuickMerge } from "./quick-merge";
import { findShortCuts, type ShortCut } from "./short-cuts";
import { requireNothingPaused, stillPaused } from "./uncommitted";
import { nameOfSource, withBlockers, type Update, type UpdateOptions } from "./update";
import { requireNoStranger, tipsForUpdate, type UpdateTip } from "./update-from";
import type { UpdateEnd, UpdateStep } from "./update-intent";
import { beginUpdates, endUpdates } from "./update-operation";
import { planSource } from "./update-source";
import {
  attempt,
  carryOut,
  requireNoFilesInTheWay,
  requireNothingLost,
  stepOf,
  tryUpdate,
  type Attempt,
  type Prepared,
} from "./update-steps";

export type UpdateAllOptions = Pick<UpdateOptions, "rebase" | "from" | "fetch" | "trust">;

/** One worktree's line in the report of several updates. */
export interface UpdateResult extends Omit<Update, "outcome" | "target" | "source"> {
  target: string | null;
  source: string | null;
  /** `skipped` and `failed` have a `reason`. A skipped worktree is untouched. */
  outcome: Update["outcome"] | "undone" | "skipped" | "failed";
  reason: { code: WtaskError["code"]; message: string } | null;
}

export function notUpdated(
  { name, path, target }: Pick<Worktree, "name" | "path" | "target">,
  thrown: unknown,
): UpdateResult {
  const { kind, code, message, details } = toWtaskError(thrown);
  const outcome = kind === "failed" && code !== "cancelled" ? "failed" : "skipped";
  const files = Array.isArray(details.files) ? details.files.map(String) : [];
  return { name, path, target, source: null, outcome, files, reason: { code, message } };
}

/** Updates every worktree that can be updated cleanly, parents first, and says why the others were not. */
export async function updateAll(
  repo: Repository,
  options: UpdateAllOptions = {},
  controls: Controls = {},
): Promise<UpdateResult[]> {
  let waiting = await listForUpdate(repo, options);
  const [tipOf, settings] = await Promise.all([
    tipsForUpdate(
      repo,
      waiting.map(({ target }) => target),
      options,
      controls,
    ),
    readGitSettings(repo),
  ]);
  const context = {
    repo,
    run: uniqueKey(),
    options: { ...options, onlyClean: true },
    controls,
    tipOf,
    settings,
  };
  const results: UpdateResult[] = [];
  while (waiting.length > 0) {
    const keys = new Set(waiting.map(({ key }) => key));
    const free = waiting.filter(({ stands_on }) => !stands_on.some(({ key }) => keys.has(key)));
    const wave = free.length > 0 ? free : waiting;
    results.push(...(await updateSideBySide(context, wave)));
    waiting = waiting.filter((it) => !wave.includes(it));
  }
  return results;
}

async function listForUpdate(repo: Repository, options: UpdateAllOptions): Promise<Worktree[]> {
  const all = await surveyWorktrees(repo);
  const live = all.filter(({ main, record }) => !main && record.status !== "removed");
  const worktrees: Worktree[] = [];
  for (const it of await describeWorktrees(repo, live)) {
    // A bare repository has its default branch in a worktree.
    if (it.target !== null)
      worktrees.push(obstacleIn(it) ? it : await withBlockers(repo, it, options));
  }
  return worktrees;
}

/** Why a worktree is not touched unless it is named. */
function obstacleIn(worktree: Worktree): WtaskError | null {
  const { name, branch, agent, used_by, health, busy_with } = worktree;
  const worker =
    agent && isAtWork(agent) ? agent.name : used_by.find(({ kind }) => kind === "agent")?.label;
  if (worker !== undefined) return atWork(worker, name);
  if (busy_with || used_by.some(({ kind }) => kind === "setup")) {
    return refused("worktree_busy", t('Another operation on "{0}" is still under way.', name));
  }
  if (health !== "ok") return refused("worktree_unhealthy", t('"{0}" needs repair first.', name));
  if (!branch && !worktree.paused)
    return refused("no_branch", t('"{0}" is not on a branch.', name));
  return null;
}

function atWork(agent: string, name: string): WtaskError {
  return refused("agent_at_work", t('{0} is at work in "{1}".', agent, name));
}

interface Context {
  repo: Repository;
  run: string;
  options: UpdateOptions;
  controls: Controls;
  tipOf: (worktree: Worktree) => UpdateTip;
  settings: GitSettings;
}

/** An update that is ready to start. */
interface Ready extends UpdateStep {
  worktree: Worktree;
  label: string;
  how: { quick: QuickMerge } | { byGit: Prepared };
}

async function updateSideBySide(context: Context, worktrees: Worktree[]): Promise<UpdateResult[]> {
  const { repo, controls } = context;
  const results = new Map<Worktree, UpdateResult>();
  // Writing files waits on the disk.
  const limit = pLimit(availableParallelism() * 2);
  const shortCuts = findShortCuts(
    repo,
    worktrees.filter((it) => !obstacleIn(it)),
    context,
  );
  // It is awaited only for a worktree that gets so far.
  shortCuts.catch(() => undefined);
  const planned = await limit.map(worktrees, async (worktree) => {
    try {
      const ready = await prepare(context, worktree, shortCuts);
      if (ready) return ready;
      const source = await nameOfSource(
        repo,
        worktree,
        context.tipOf(worktree).tip,
        context.options,
      );
      results.set(worktree, resultOf(context, worktree, "up_to_date", source));
      return [];
    } catch (error) {
      results.set(worktree, notUpdated(worktree, error));
      return [];
    }
  });
  const ready = planned.flat();
  const keys =
    ready.length > 0 ? await beginUpdates(repo, ready, (facts) => requireNoAgent(repo, facts)) : [];

  const ends: UpdateEnd[] = [];
  const note = ({ worktree, label }: Ready, { end, error }: Omit<Attempt, "files">): void => {
    if (end) ends.push(end);
    const isUpdated = end?.outcome === "updated";
    if (error && isUpdated) repo.warn(error.message);
    results.set(
      worktree,
      isUpdated ? resultOf(context, worktree, "updated", label) : notUpdated(worktree, error),
    );
  };
  const begun = ready.flatMap((it, index) => {
    const key = keys[index];
    if (typeof key === "string") return { ...it, key };
    results.set(it.worktree, notUpdated(it.worktree, key));
    return [];
  });
  const merged = await mergeAllQuickly(
    context,
    begun.flatMap(({ how }) => ("quick" in how ? how.quick : [])),
    limit,
  );
  // Hooks and signing programs expect to run one at a time.
  for (const it of begun) {
    const { key, intent, how } = it;
    const ended = (outcome: UpdateEnd["outcome"], commit: string | null): UpdateEnd => ({
      key,
      intent,
      outcome,
      commit,
    });
    if ("quick" in how) {
      const result = merged.get(how.quick);
      if (typeof result === "string") note(it, { end: ended("updated", result), error: null });
      else note(it, await attempt(repo, key, it, () => Promise.reject(toWtaskError(result))));
    } else if (controls.signal?.aborted) {
      note(it, { end: ended("unchanged", null), error: cancelled() });
    } else {
      controls.onProgress?.(t("Updating {0}", it.worktree.name));
      note(it, await carryOut(repo, key, how.byGit, context.options, controls));
    }
  }
  if (ends.length > 0) await endUpdates(repo, ends);
  return worktrees.flatMap((it) => results.get(it) ?? []);
}

/** Together, unless each checkout may have an identity of its own. */
async function mergeAllQuickly(
  { repo, settings }: Context,
  merges: QuickMerge[],
  limit: LimitFunction,
): Promise<Map<QuickMerge, string | WtaskError>> {
  const groups: [Git, QuickMerge[]][] = settings.varyByCheckout
    ? merges.map((it) => [repo.git.inCheckout(it.path), [it]])
    : [[repo.git, merges]];
  const results = await pLimit(limit.concurrency).map(groups, ([git, group]) =>
    mergeQuickly(repo, git, group, limit).catch((error: unknown) =>
      group.map((it) => [it, toWtaskError(error)] as const),
    ),
  );
  return new Map(results.flatMap((it): (readonly [QuickMerge, string | WtaskError])[] => [...it]));
}

function resultOf(
  context: Context,
  worktree: Worktree,
  outcome: UpdateResult["outcome"],
  source: string,
): UpdateResult {
  const { target } = context.tipOf(worktree);
  const { name, path } = worktree;
  return { name, path, target, source, outcome, files: [], reason: null };
}

/** An agent may have started since the survey. */
function requireNoAgent(repo: Repository, { name, record }: WorktreeFacts): void {
  const agent = record.agent && currentAgent(record, liveLeases(repo.store));
  if (agent && isAtWork(agent)) throw atWork(agent.name, name);
}

/** Null if it is up to date. Throws the reason to leave it. */
async function prepare(
  { repo, run, options, controls, tipOf, settings }: Context,
  worktree: Worktree,
  shortCuts: Promise<Map<string, ShortCut>>,
): Promise<Ready | null> {
  const { name, path } = worktree;
  if (controls.signal?.aborted) throw cancelled();
  const obstacle = obstacleIn(worktree);
  if (obstacle) throw obstacle;
  const { target, tip } = tipOf(worktree);
  await requireNoStranger(repo, worktree, tip, options);
  const shortCut = (await shortCuts).get(path);
  const git = repo.git.inCheckout(path);
  // In a paused rebase, HEAD already has the target.
  if (await findPausedCommand(git.inGitDir(gitDirOf(path)))) throw stillPaused(worktree);
  if (shortCut?.tree === null) return null;
  const own = shortCut && settings.varyByCheckout ? await readGitSettings(repo, git) : settings;
  const isPlain = shortCut !== undefined && mergesPlainly(own);
  const areFew = isPlain && (await areFewAndUnedited(git, shortCut.changes, own));
  const status = areFew ? [] : await requireNothingPaused(repo, worktree);
  if (isPlain && status.length === 0) {
    const { tree, fork, changes } = shortCut;
    requireNoFilesInTheWay(path, changes);
    const step = stepOf(worktree, { run, target, tip: tip.commit, tree, how: "merge" });
    const label = shortRefName(tip.name);
    const quick = { ...step, name, label, changes, areFew, isFastForward: fork === worktree.head };
    return { ...step, worktree, label, how: { quick } };
  }

  const source = await planSource(repo, worktree, tip, options);
  if (!source) return null;
  // Its hooks and merge drivers may be a stranger's.
  requireTrusted(worktree);
  const byGit = await tryUpdate(repo, worktree, source, { run, target });
  await requireNothingLost(repo, byGit, { ...options, leaveUncommitted: status.length > 0 });
  return { ...byGit, label: source.parent ?? source.label, how: { byGit } };
}
