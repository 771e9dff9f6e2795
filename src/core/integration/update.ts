import { shieldLinkedPackages } from "../checkout";
import { shortRefName, type Ref } from "../git";
import { Stacks } from "../merged";
import { describeWorktree, locateUsable, requireLinked, type Worktree } from "../model";
import type { Repository } from "../repository";
import type { Controls } from "../shared";
import { uniqueKey } from "../system";
import { adoptBlockers } from "../tasks";
import { requireNothingPaused, settleUncommitted, type UncommittedChoice } from "./uncommitted";
import { tipsForUpdate } from "./update-from";
import { beginUpdate, endUpdates } from "./update-operation";
import { planSource, type SourceOptions } from "./update-source";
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

/** Merges the target into a worktree, or rebases it onto the target, in its own folder. */
export async function updateFromTarget(
  repo: Repository,
  wanted: string,
  options: UpdateOptions = {},
  controls: Controls = {},
  run = uniqueKey(),
): Promise<Update> {
  const found = await describeWorktree(repo, requireLinked(await locateUsable(repo, wanted)));
  let worktree = await withBlockers(repo, found, options);
  const { name, path } = worktree;
  const { target, tip } = (await tipsForUpdate(repo, [worktree.target], options, controls))(
    worktree,
  );
  // In a paused rebase, HEAD already has the target.
  await requireNothingPaused(repo, worktree);
  const update = { name, path, target, source: shortRefName(tip.name), files: [] };
  const unchanged = async (): Promise<Update> =>
    options.keepWork
      ? { ...update, outcome: "detached" }
      : {
          ...update,
          outcome: "up_to_date",
          source: await nameOfSource(repo, worktree, tip, options),
        };
  let source = await planSource(repo, worktree, tip, options);
  if (!source) return unchanged();

  shieldLinkedPackages(repo, path);
  await settleUncommitted(repo, [worktree], options, controls);
  const head = await repo.git.inCheckout(path).text(["rev-parse", "HEAD"]);
  if (head !== worktree.head) {
    worktree = { ...worktree, head };
    source = await planSource(repo, worktree, tip, options);
    if (!source) return unchanged();
  }
  const prepared = await tryUpdate(repo, worktree, source, { run, target });
  await requireNothingLost(repo, prepared, options);

  const key = await beginUpdate(repo, prepared);
  const { end, files, error } = await carryOut(repo, key, prepared, options, controls);
  await endUpdates(repo, end ? [end] : []);
  if (error) throw error;
  return {
    ...update,
    source: source.parent ?? source.label,
    outcome: files.length > 0 ? "conflicts" : "updated",
    files,
  };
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
