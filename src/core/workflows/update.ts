import { readConfig } from "../config";
import {
  bottomFirst,
  lastUpdated,
  notUpdated,
  tipsForUpdate,
  undoUpdate,
  updateAll,
  updateFromTarget,
  type Update,
  type UpdateAllOptions,
  type UpdateOptions,
  type UpdateResult,
} from "../integration";
import {
  describeWorktrees,
  findLive,
  requireLinked,
  surveyWorktrees,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { cancelled, refused, t, type Controls } from "../shared";
import { uniqueKey } from "../system";
import { followPackages } from "./follow-packages";

/** Brings the target into a worktree, and its packages in step with the lock files that result. */
export async function updateAndFollow(
  repo: Repository,
  name: string,
  options: UpdateOptions = {},
  controls: Controls = {},
): Promise<Update> {
  const update = await updateFromTarget(repo, name, options, controls);
  if (update.outcome === "updated") await followPackages(repo, update.path, controls);
  return update;
}

/** Updates each as if it were named alone, parents first. A failure stops no other. */
export async function updateSeveral(
  repo: Repository,
  names: readonly string[],
  options: UpdateOptions = {},
  controls: Controls = {},
): Promise<UpdateResult[]> {
  const worktrees = bottomFirst(await describeNamed(repo, names));
  await tipsForUpdate(repo, [], options, controls);
  const run = uniqueKey();
  return eachInTurn(repo, worktrees, controls, async ({ path }) => ({
    ...(await updateFromTarget(repo, path, { ...options, fetch: false }, controls, run)),
    reason: null,
  }));
}

export async function updateAllAndFollow(
  repo: Repository,
  options: UpdateAllOptions = {},
  controls: Controls = {},
): Promise<UpdateResult[]> {
  return follow(repo, await updateAll(repo, options, controls), controls);
}

/** Undoes the latest update of each. Without names, those that the latest command has updated. */
export async function undoUpdates(
  repo: Repository,
  names?: readonly string[],
  controls: Controls = {},
): Promise<UpdateResult[]> {
  const worktrees = bottomFirst(await describeNamed(repo, names ?? lastUpdated(repo)));
  const [only] = worktrees;
  if (!only) throw refused("nothing_to_undo", t("There is no update to undo."));
  if (names?.length === 1) return follow(repo, [await undoUpdate(repo, only.path)], controls);
  return eachInTurn(repo, worktrees.reverse(), controls, ({ path }) => undoUpdate(repo, path));
}

/** Throws for a wrong name before anything is changed. */
async function describeNamed(repo: Repository, names: readonly string[]): Promise<Worktree[]> {
  const all = await surveyWorktrees(repo);
  const found = new Set(names.map((name) => requireLinked(findLive(repo, all, name))));
  return describeWorktrees(repo, [...found]);
}

async function eachInTurn(
  repo: Repository,
  worktrees: readonly Worktree[],
  controls: Controls,
  work: (worktree: Worktree) => Promise<UpdateResult>,
): Promise<UpdateResult[]> {
  const results: UpdateResult[] = [];
  for (const worktree of worktrees) {
    const done = controls.signal?.aborted ? Promise.reject(cancelled()) : work(worktree);
    results.push(await done.catch((error: unknown) => notUpdated(worktree, error)));
  }
  return follow(repo, results, controls);
}

async function follow(
  repo: Repository,
  results: UpdateResult[],
  controls: Controls,
): Promise<UpdateResult[]> {
  const changed = results.filter(({ outcome }) => outcome === "updated" || outcome === "undone");
  if (changed.length === 0 || readConfig(repo).setup.length === 0) return results;
  for (const { path } of changed) await followPackages(repo, path, controls);
  return results;
}
