import { shieldLinkedPackages } from "../checkout";
import { shortRefName, type Ref } from "../git";
import { Stacks } from "../merged";
import { describeWorktree, locateUsable, requireLinked, type Worktree } from "../model";
import type { Repository } from "../repository";
import { t, toWtaskError, type Controls } from "../shared";
import { uniqueKey } from "../system";
import { adoptBlockers } from "../tasks";
import { requireNothingPaused, settleUncommitted, type UncommittedChoice } from "./uncommitted";
import { requireNoStranger, tipsForUpdate } from "./update-from";
import { beginUpdate, endUpdates } from "./update-operation";
import { fetchOwnPull, planPull } from "./update-pull";
import { planSource, type SourceOptions, type UpdateSource } from "./update-source";
import { carryOut, requireNothingLost, tryUpdate } from "./update-steps";

export interface UpdateOptions extends UncommittedChoice, SourceOptions {
  /** Fetch the target, or `from`, first. */
  fetch?: boolean;
  /** Refuse an update that conflicts, rather than leave the conflicts to resolve. */
  onlyClean?: boolean;
}

export interface Update {
  name: string;
  path: string;
  target: string;
  /** What was brought in: the target, its upstream or a parent. */
  source: string;
  outcome: "up_to_date" | "updated" | "conflicts" | "detached";
  /** The files in conflict. The merge or rebase waits in the worktree until they are resolved. */
  files: string[];
}

/**
 * Merges the target into a worktree, or rebases it onto the target, in its own folder.
 * A pull request first gets its own new commits.
 */
export async function updateFromTarget(
  repo: Repository,
  wanted: string,
  options: UpdateOptions = {},
  controls: Controls = {},
  run = uniqueKey(),
): Promise<Update> {
  let found = await describeWorktree(repo, requireLinked(await locateUsable(repo, wanted)));
  const isUsual = options.from === undefined && !options.detach && !options.keepWork;
  const pulled = isUsual ? await updateFromPull(repo, found, options, controls, run) : null;
  if (pulled?.outcome === "conflicts") return pulled;
  if (!pulled) return bringTarget(repo, found, options, controls, run);
  found = await describeWorktree(repo, await locateUsable(repo, found.path));
  try {
    const update = await bringTarget(repo, found, options, controls, run);
    if (update.outcome === "up_to_date") return pulled;
    return { ...update, source: t("{0} and {1}", pulled.source, update.source) };
  } catch (error) {
    // A refusal would say that nothing has changed.
    const { kind, message } = toWtaskError(error);
    if (kind === "failed") throw error;
    repo.warn(message);
    return pulled;
  }
}

/** Brings in the new commits of the pull request that the worktree is. Null if there are none. */
export async function updateFromPull(
  repo: Repository,
  worktree: Worktree,
  options: UpdateOptions,
  controls: Controls,
  run = uniqueKey(),
): Promise<Update | null> {
  const tip = await fetchOwnPull(repo, worktree, options.fetch ?? false, controls);
  if (!tip) return null;
  const plan = (it: Worktree): Promise<UpdateSource | null> => planPull(repo, it, tip, options);
  return bring(repo, worktree, { plan, run, target: worktree.target ?? "" }, options, controls);
}

async function bringTarget(
  repo: Repository,
  found: Worktree,
  options: UpdateOptions,
  controls: Controls,
  run: string,
): Promise<Update> {
  const worktree = await withBlockers(repo, found, options);
  const { name, path } = worktree;
  const { target, tip } = (await tipsForUpdate(repo, [worktree.target], options, controls))(
    worktree,
  );
  await requireNoStranger(repo, worktree, tip, options);
  const plan = (it: Worktree): Promise<UpdateSource | null> => planSource(repo, it, tip, options);
  const update = await bring(repo, worktree, { plan, run, target }, options, controls);
  if (update) return update;
  const unchanged = { name, path, target, files: [] };
  return options.keepWork
    ? { ...unchanged, outcome: "detached", source: shortRefName(tip.name) }
    : {
        ...unchanged,
        outcome: "up_to_date",
        source: await nameOfSource(repo, worktree, tip, options),
      };
}

interface Bringing {
  plan: (worktree: Worktree) => Promise<UpdateSource | null>;
  run: string;
  target: string;
}

/** Null if the plan has nothing to bring. */
async function bring(
  repo: Repository,
  worktree: Worktree,
  { plan, run, target }: Bringing,
  options: UpdateOptions,
  controls: Controls,
): Promise<Update | null> {
  const { name, path } = worktree;
  // In a paused rebase, HEAD already has the target.
  await requireNothingPaused(repo, worktree);
  let source = await plan(worktree);
  if (!source) return null;

  shieldLinkedPackages(repo, path);
  await settleUncommitted(repo, [worktree], options, controls);
  const head = await repo.git.inCheckout(path).text(["rev-parse", "HEAD"]);
  if (head !== worktree.head) {
    worktree = { ...worktree, head };
    source = await plan(worktree);
    if (!source) return null;
  }
  const prepared = await tryUpdate(repo, worktree, source, { run, target });
  await requireNothingLost(repo, prepared, options);

  const key = await beginUpdate(repo, prepared);
  const { end, files, error } = await carryOut(repo, key, prepared, options, controls);
  await endUpdates(repo, end ? [end] : []);
  if (error) throw error;
  const outcome = files.length > 0 ? "conflicts" : "updated";
  return { name, path, target, source: source.parent ?? source.label, outcome, files };
}

/** The worktree, standing on the blockers that have been completed since it was made. */
export async function withBlockers(
  repo: Repository,
  worktree: Worktree,
  { from, detach }: UpdateOptions,
): Promise<Worktree> {
  return from === undefined && !detach ? (await adoptBlockers(repo, worktree)).worktree : worktree;
}

/** What a worktree that is up to date has all of. */
export async function nameOfSource(
  repo: Repository,
  worktree: Worktree,
  tip: Ref,
  { from }: UpdateOptions,
): Promise<string> {
  const isStacked = from === undefined && worktree.stands_on.length > 0;
  const [parent] = isStacked ? await new Stacks(repo).unlandedParents(worktree, [tip.commit]) : [];
  return parent?.name ?? shortRefName(tip.name);
}
