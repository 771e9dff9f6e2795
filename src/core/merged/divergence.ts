import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Divergence, Ref } from "../git";
import { countOnce, readTargetRefs, standingOf, warnUnknown, type Worktree } from "../model";
import type { Repository } from "../repository";
import { memo } from "../shared";
import { identityOf, readGraph, type Tip } from "./branch-history";
import { readFooting } from "./footing";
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
  const copies = await readTargetRefs(
    repo,
    worktrees.map(({ target }) => target),
  );
  const stacks = new Stacks(repo);
  return pLimit(availableParallelism()).map(worktrees, async (worktree) => {
    const { head, stands_on, foundations } = worktree;
    const { tip, diverged } = await standingOf(repo, copies.get(worktree.target ?? "") ?? []);
    // With the target gone, the base is what is left to compare with.
    const other = tip?.commit ?? worktree.base?.commit;
    if (!head || !other) return { ahead: 0, behind: 0 };
    const counting =
      stands_on.length + foundations.length === 0
        ? countOnce(repo, head, other)
        : countInStack(repo, stacks, { ...worktree, head }, other);
    return counting
      .then(async ({ ahead, behind }) => ({
        ahead: diverged ? await countBeyond(repo, { ...worktree, head }, other, diverged) : ahead,
        behind,
      }))
      .catch(warnUnknown(repo, worktree));
  });
}

const counted = memo<number>();

/** What it has taken from a diverged upstream is not its own. */
function countBeyond(repo: Repository, tip: Tip, target: string, upstream: Ref): Promise<number> {
  const copies = [target, upstream.commit];
  return counted(JSON.stringify([repo.commonDir, identityOf(tip), copies]), async () => {
    const [beyond, footing] = await Promise.all([
      readGraph(repo.git, tip.head, copies),
      readFooting(repo, tip, target),
    ]);
    return [...beyond.keys()].filter((it) => footing?.own.has(it) ?? true).length;
  });
}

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
