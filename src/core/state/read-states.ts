import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { checkAll, contentOf } from "../integration";
import { ownDivergences, integratedStates, withParents } from "../merged";
import { isReadable, statuses, type Worktree } from "../model";
import type { Repository } from "../repository";
import { hasOwnWork, stateFrom, type WorktreeState } from "./worktree-state";

export interface StateOptions {
  /** Also try to merge each with its target and with every other worktree, which is costly. */
  conflicts?: boolean;
}

/** The whole state of these worktrees, in order. */
export async function readStates(
  repo: Repository,
  worktrees: readonly Worktree[],
  { conflicts }: StateOptions = {},
): Promise<WorktreeState[]> {
  const [readable, working] = [worktrees.filter(isReadable), worktrees.filter(hasOwnWork)];
  const verified = conflicts ? [] : working.filter(({ verification }) => verification);
  const [files, divergence, merged, trees, checks, current] = await Promise.all([
    statuses(repo, readable),
    ownDivergences(repo, readable),
    integratedStates(repo, working),
    pLimit(availableParallelism()).map(verified, (it) => contentOf(repo, it).catch(() => null)),
    conflicts ? checkAll(repo) : undefined,
    withParents(repo, worktrees),
  ]);
  return worktrees.map((worktree, index) => {
    const valueIn = <T>(values: T[], of: Worktree[]): T | null =>
      values[of.indexOf(worktree)] ?? null;
    const check = worktree.status === "removed" ? undefined : checks?.results.get(worktree.path);
    return stateFrom(repo, current[index] ?? worktree, {
      files: valueIn(files, readable),
      divergence: valueIn(divergence, readable),
      merged: valueIn(merged, working),
      tree: check?.tree ?? valueIn(trees, verified),
      check,
    });
  });
}
