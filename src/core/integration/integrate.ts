import { requireTrusted } from "../config";
import { readStatus, requireHead, resolveCommit, shortRefName } from "../git";
import {
  abandonOperation,
  beginOperation,
  describeWorktrees,
  eventOf,
  findLive,
  recordByKey,
  recordOf,
  requireChosen,
  requireLinked,
  requireUsable,
  surveyWorktrees,
  taskOfWorktree,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import {
  cancelled,
  invalid,
  now,
  t,
  toWtaskError,
  type Controls,
  type WtaskError,
} from "../shared";
import { uniqueKey } from "../system";
import { land } from "./landing";
import { commitToBuildOn } from "./merge-upstream";
import { endOperation, type IntegrationIntent } from "./operation";
import { produceResult, type Job } from "./result";
import { orderForLanding } from "./stack-order";
import { STRATEGIES, type Strategy } from "./strategies";
import { noTarget, startOfLanding, type DivergedChoice } from "./target-branch";
import { requireNothingPaused, settleUncommitted, type UncommittedChoice } from "./uncommitted";
import { verifyCommands } from "./verify";

export interface IntegrateOptions extends UncommittedChoice {
  /** Default: merge. */
  strategy?: Strategy;
  /** Another branch than each worktree's target. */
  into?: string;
  /** For a target that has diverged from its upstream. Without it, that is refused. */
  diverged?: DivergedChoice;
}

export interface Integration {
  name: string;
  path: string;
  target: string;
  strategy: Strategy;
  /** `nothing_new`: the target already has all of it. `skipped`: it was not tried. */
  outcome: "landed" | "nothing_new" | "failed" | "skipped";
  /** The target's new commit, if it landed. */
  commit: string | null;
  /** Whether verify commands ran on that commit and passed. */
  verified: boolean;
  /** The remote's branch whose commits landed with it, such as `origin/main`. */
  upstream: string | null;
  /** The worktrees that it builds on and that did not land, if it was skipped for them. */
  waits_for: string[];
  /** Why it failed. */
  error: WtaskError | null;
}

export interface IntegrationReport {
  /** In the order in which they had their turn. */
  integrations: Integration[];
  /** The first failure. */
  error: WtaskError | null;
}

export interface QueueControls extends Controls {
  /** All output from now on is this worktree's. */
  onTurn?: (name: string) => void;
}

/**
 * Lands the worktrees in order, each verified on top of the last. A failure skips only those that
 * build on it. A request that cannot start throws.
 */
export async function integrate(
  repo: Repository,
  names: string[],
  options: IntegrateOptions = {},
  controls: QueueControls = {},
): Promise<IntegrationReport> {
  const { strategy = "merge", diverged } = options;
  if (!STRATEGIES.includes(strategy)) {
    throw invalid("bad_strategy", t('There is no strategy "{0}".', strategy));
  }
  const all = await surveyWorktrees(repo);
  const found = [...new Set(names.map((name) => requireLinked(findLive(repo, all, name))))];
  const obstacles = await findObstacles(repo, found);
  const worktrees = await describeWorktrees(repo, found);
  const queue = await Promise.all(
    (await orderForLanding(repo, worktrees, options)).map(async ({ worktree, needs }) => ({
      worktree,
      integration: await plan(repo, worktree, { ...options, strategy }),
      needs,
    })),
  );
  const integrations = queue.map(({ integration }) => integration);
  const hindered = worktrees.filter(({ path }) => obstacles.has(path)).map(({ name }) => name);
  const free = queue
    .filter(({ worktree, needs }) => ![worktree.name, ...needs].some((it) => hindered.includes(it)))
    .map(({ worktree }) => worktree);
  const verify = verifyCommands(repo, free);
  await settleUncommitted(repo, free, options, controls);

  let first: WtaskError | null = null;
  for (const { integration, needs } of queue) {
    const missing = integrations.filter((it) => needs.includes(it.name) && !hasArrived(it));
    integration.waits_for = missing.map(({ name }) => name);
    if (missing.length > 0) continue;
    try {
      if (controls.signal?.aborted) throw cancelled();
      controls.onTurn?.(integration.name);
      const obstacle = obstacles.get(integration.path);
      if (obstacle) throw obstacle;
      await integrateOne(repo, integration, { verify, diverged }, controls);
    } catch (thrown) {
      const error = toWtaskError(thrown);
      first ??= error;
      if (integration.outcome === "skipped") integration.outcome = "failed";
      integration.error = error;
      // After a stuck landing, the target's files are neither the old nor the new.
      if (controls.signal?.aborted || error.code === "landing_stuck") break;
    }
  }
  return { integrations, error: first };
}

/** Why worktrees cannot land as they are, by path. One that is named alone is refused at once. */
async function findObstacles(
  repo: Repository,
  named: readonly WorktreeFacts[],
): Promise<Map<string, WtaskError>> {
  const obstacles = new Map<string, WtaskError>();
  for (const facts of named) {
    try {
      requireUsable(facts);
      requireChosen(repo.store.ledger(), facts.record);
      if (named.length === 1) break;
      requireTrusted({ ...facts.record, name: facts.name });
      await requireNothingPaused(repo, facts);
    } catch (error) {
      if (named.length === 1) throw error;
      obstacles.set(facts.path, toWtaskError(error));
    }
  }
  return obstacles;
}

export function hasArrived({ outcome }: Integration): boolean {
  return outcome === "landed" || outcome === "nothing_new";
}

async function plan(
  repo: Repository,
  { name, path, branch, target: usual }: Worktree,
  { strategy, into, diverged }: IntegrateOptions & { strategy: Strategy },
): Promise<Integration> {
  const target = into ?? usual;
  if (target === null) throw noTarget(name, target);
  if (target === branch) {
    throw invalid("own_branch", t('{0} is the branch of "{1}" itself.', target, name));
  }
  await startOfLanding(repo, name, target, diverged);
  const untried = { commit: null, verified: false, upstream: null, waits_for: [], error: null };
  return { name, path, target, strategy, outcome: "skipped", ...untried };
}

/** Fills in the outcome as soon as it is a fact. */
async function integrateOne(
  repo: Repository,
  integration: Integration,
  { verify, diverged }: Pick<Job, "verify"> & Pick<IntegrateOptions, "diverged">,
  controls: Controls,
): Promise<void> {
  const { name, path, target, strategy } = integration;
  const start = await startOfLanding(repo, name, target, diverged);
  const { from, onto } = start;
  const intent: IntegrationIntent = { id: uniqueKey(), target, strategy, landing: null };
  const { key, job } = await repo.store.transact(async (tx) => {
    const facts = requireUsable(findLive(repo, await surveyWorktrees(repo, tx.ledger), path));
    const head = requireHead(facts);
    intent.head = head;
    const record = recordOf(tx, facts);
    const subject = taskOfWorktree(tx.ledger, record)?.subject ?? null;
    const label = facts.branch ?? name;
    const tip = { ...record, head, target };
    const recipe = { strategy, target, onto, head, label, subject };
    const job: Job = { ...recipe, id: intent.id, name, path, tip, verify, from };
    tx.emit("worktree.integrate.before", { ...eventOf(record), target, strategy, head });
    beginOperation(tx, record, "integrate", { ...intent });
    return { key: record.key, job };
  });

  let failure: WtaskError | null = null;
  try {
    job.onto = await commitToBuildOn(repo, job, start, controls);
    const upstream = start.upstream && shortRefName(start.upstream.name);
    if (upstream) job.upstream = { name: upstream, diverged: onto === from };
    const commit = await produceResult(repo, job, controls);
    if (controls.signal?.aborted) throw cancelled();
    if (commit === null) {
      integration.outcome = "nothing_new";
    } else {
      const recordIntent = (): Promise<void> =>
        repo.store.transact((tx) => {
          intent.landing = { from, onto: job.onto, to: commit, at: now(), head: job.head };
          beginOperation(tx, recordByKey(tx.ledger, key), "integrate", { ...intent });
        });
      const reason = `wtask integrate ${name}: ${strategy}`;
      await land(repo, { target, from, to: commit }, { reason, recordIntent });
      Object.assign(integration, {
        outcome: "landed",
        commit,
        verified: verify.length > 0,
        upstream,
      });
    }
  } catch (error) {
    failure = toWtaskError(error);
  }
  if (failure?.code === "landing_stuck") await abandonOperation(repo, key);
  else await endOperation(repo, key, intent, { commit: integration.commit, failure }, controls);
  if (failure) throw failure;
  await warnOfLaterWork(repo, path, job);
}

/** Verification takes a while, and someone may have gone on working. */
async function warnOfLaterWork(repo: Repository, path: string, { name, head }: Job): Promise<void> {
  const git = repo.git.inCheckout(path);
  const [latest, status] = await Promise.all([resolveCommit(git, "HEAD"), readStatus(git)]);
  if (latest !== head) repo.warn(t('"{0}" has newer commits, which were not merged.', name));
  if (status.length > 0) repo.warn(t('"{0}" has uncommitted work, which was not merged.', name));
}
