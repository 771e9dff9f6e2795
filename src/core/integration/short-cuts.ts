import pLimit from "p-limit";
import { diffChanges, trialMerges, type TreeChange } from "../git";
import { branchesApart } from "../merged";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import type { UpdateTip } from "./update-from";

/** A merge in which no file needs merging. Without a tree, there is nothing to bring in. */
export type ShortCut = { tree: string; fork: string; changes: TreeChange[] } | { tree: null };

/** By path. It takes the same few processes for any number of worktrees. */
export async function findShortCuts(
  repo: Repository,
  worktrees: Worktree[],
  { options, tipOf }: { options: { rebase?: boolean }; tipOf: (worktree: Worktree) => UpdateTip },
): Promise<Map<string, ShortCut>> {
  const found = new Map<string, ShortCut>();
  const byTip = new Map<string, (Worktree & { head: string })[]>();
  for (const worktree of worktrees) {
    const { head, stands_on, foundations } = worktree;
    if (!head || stands_on.length + foundations.length > 0) continue;
    try {
      const { commit } = tipOf(worktree).tip;
      byTip.set(commit, [...(byTip.get(commit) ?? []), { ...worktree, head }]);
    } catch {
      // Its own turn reports that.
    }
  }
  for (const [tip, group] of byTip) {
    const apart = [...(await branchesApart(repo, group, tip))];
    for (const [{ path }, { fork }] of apart) if (fork === tip) found.set(path, { tree: null });
    const behind = options.rebase ? [] : apart.filter(([, { fork }]) => fork !== tip);
    const forks = [...new Set(behind.map(([, { fork }]) => fork))];
    const [merges, changes] = await Promise.all([
      trialMerges(
        repo.git,
        behind.map(([{ head }]) => [head, tip] as const),
      ),
      pLimit(2).map(forks, (fork) => diffChanges(repo.git, fork, tip)),
    ]);
    behind.forEach(([{ path }, { fork }], index) => {
      const { tree, clean } = merges[index] ?? {};
      if (tree && clean)
        found.set(path, { tree, fork, changes: changes[forks.indexOf(fork)] ?? [] });
    });
  }
  return found;
}
