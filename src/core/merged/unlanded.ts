import { contains, throwawayCommit, treeOf, trialPick } from "../git";
import type { Repository } from "../repository";
import type { Tip } from "./branch-history";
import { findLanded, type Lacking, type Landed } from "./landed";

/** The part of a branch that its target does not have. */
export interface Unlanded {
  /** The work is the change from this commit to the head. */
  start: string;
  /** Its commits, oldest first. */
  commits: Lacking[];
  /** The copy of the target that it was measured against. */
  target: string;
}

/**
 * Where the branch's unlanded work starts, if a parent, a squash, copies or a revert have moved
 * that away from git's fork point. Null if git's own merge is right. Where no commit has the start's content, one
 * is written with `git`. `targets` are the commits of the target's copies.
 */
export async function unlandedWork(
  repo: Repository,
  tip: Tip,
  targets: readonly string[],
  git = repo.git,
): Promise<Unlanded | null> {
  const [best] = await rankCopies(repo, tip, targets);
  const { fork, upTo } = best ?? {};
  if (!best || !fork || !upTo) return null;
  const { plus, minus, lacking, ahead, target, footing } = best;
  const isPlain = upTo === fork && plus.length + minus.length === 0 && lacking.length === ahead;
  if (isPlain && !footing) return null;

  let start = upTo;
  for (const { from, to } of footing && upTo === fork ? footing.joined : []) {
    const picked = await trialPick(git, { base: from, ours: start, theirs: to });
    start = picked.clean ? await throwawayCommit(git, picked.tree, [start]) : to;
  }
  for (const change of [...plus, ...minus]) {
    const picked = await trialPick(git, { base: change.from, ours: start, theirs: change.to });
    const before = minus.find((it) => it === change)?.start;
    if (before && (!picked.clean || picked.tree === (await treeOf(git, before)))) start = before;
    else if (picked.clean) start = await throwawayCommit(git, picked.tree, [start]);
  }
  // Callers leave a start at git's fork point to git, which would mix the others in.
  const { mergeBases = [] } = footing ?? {};
  if (mergeBases.length > 1 && mergeBases.includes(start)) {
    start = await throwawayCommit(git, start, [start]);
  }
  return { start, commits: lacking, target };
}

/**
 * What each copy of the target has of the branch. The one that counts is first: one that has
 * reverted some of it, else the one that has most. What a newer copy has overruled is left out.
 */
export async function rankCopies(
  repo: Repository,
  tip: Tip,
  targets: readonly string[],
): Promise<(Landed & { target: string })[]> {
  const copies = await Promise.all(
    [...new Set(targets)].map(async (target) => ({
      ...(await findLanded(repo, tip, target)),
      target,
    })),
  );
  const ranked = [];
  for (const copy of copies) {
    const rivals = copies.filter((it) => it.minus.length !== copy.minus.length);
    const newer = await Promise.all(rivals.map((it) => contains(repo.git, it.target, copy.target)));
    if (!newer.includes(true)) ranked.push(copy);
  }
  return ranked.sort(
    (a, b) => b.minus.length - a.minus.length || a.lacking.length - b.lacking.length,
  );
}
