import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Divergence } from "../git";
import { countOnce, targetTips, warnUnknown, type Worktree } from "../model";
import type { Repository } from "../repository";
import { memo } from "../shared";
import { findLanded } from "./landed";
import { Stacks } from "./stacks";

/**
 * Each worktree's own commits, and those that it is behind its unlanded parents or else its target.
 * In order, and null where that is unknown.
 */
export async function ownDivergences(
  repo: Repository,
  worktrees: readonly Worktree[],
): Promise<(Divergence | null)[]> {
  const tips = await targetTips(
    repo,
    worktrees.map(({ target }) => target),
  );
  const stacks = new Stacks(repo);
  return pLimit(availableParallelism()).map(worktrees, async (worktree) => {
    const { head, stands_on, foundations } = worktree;
    // With the target gone, the base is what is left to compare with.
    const other = tips.get(worktree.target ?? "")?.commit ?? worktree.base?.commit;
    if (!head || !other) return { ahead: 0, behind: 0 };
    const counting =
      stands_on.length + foundations.length === 0
        ? countOnce(repo, head, other)
        : countInStack(repo, stacks, { ...worktree, head }, other);
    return counting.catch(warnUnknown(repo, worktree));
  });
}

const counted = memo<number>();

async function countInStack(
  repo: Repository,
  stacks: Stacks,
  worktree: Worktree & { head: string },
  target: string,
): Promise<Divergence> {
  const [{ ahead }, parents] = await Promise.all([
    findLanded(repo, worktree, target),
    stacks.unlandedParents(worktree, [target]),
  ]);
  const sources = parents.length > 0 ? parents.map(({ head }) => head) : [target];
  const range = [...sources, "--not", worktree.head];
  const behind = await counted([repo.commonDir, ...range].join(" "), async () =>
    Number(await repo.git.text(["rev-list", "--count", ...range, "--"])),
  );
  return { ahead, behind };
}
