import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { shortRefName, type Ref } from "../git";
import { defaultBranch, firstTarget, readTargetRefs } from "../model";
import type { Repository } from "../repository";
import { memo, t, toWtaskError } from "../shared";
import {
  identityOf,
  readGraph,
  readMoves,
  rebasesIn,
  type BranchTip,
  type Tip,
} from "./branch-history";
import type { Equivalence } from "./equivalence";
import { heldBy } from "./footing";
import { findLanded, prepareLanded } from "./landed";
import { hasOwnCommits, isAtForeignBase, makesCommit, sharedOwnCommits } from "./own-commits";
import { rankCopies } from "./unlanded";

export type { BranchTip };

export interface IntegratedState {
  /** `new` has no commits of its own yet, so it is not finished work. */
  state: "new" | "integrated" | "unmerged";
  /** `merged` includes a fast-forward, and `rebased` a cherry-pick. Null unless integrated. */
  how: "merged" | Equivalence | null;
  /** Where the work was found, such as `origin/main`. Null unless integrated. */
  into: string | null;
  /** The commits whose work the target lacks. Zero unless unmerged. */
  commits: number;
}

const NEW: IntegratedState = { state: "new", how: null, into: null, commits: 0 };

/** Whether the target, or a remote's copy of it, has the tip's work. Offline. Throws if unknown. */
export async function checkIntegrated(repo: Repository, tip: BranchTip): Promise<IntegratedState> {
  return checkOnce(repo, tip, await readTargetRefs(repo, [tip.target]));
}

/** The same for many, in order, with one git call if nothing has moved. Null where unknown. */
export async function integratedStates(
  repo: Repository,
  tips: readonly (BranchTip & { name: string })[],
): Promise<(IntegratedState | null)[]> {
  if (tips.length === 0) return [];
  const targets = await readTargetRefs(
    repo,
    tips.map(({ target }) => target),
  );
  await prepareLanded(repo, tips, targets);
  return pLimit(availableParallelism()).map(tips, (tip) =>
    checkOnce(repo, tip, targets).catch((error: unknown) => {
      const { message } = toWtaskError(error);
      repo.warn(t('Whether "{0}" is merged could not be checked: {1}', tip.name, message));
      return null;
    }),
  );
}

/** The commits that `checkIntegrated` counts, oldest first. Null if there is no target to lack them. */
export async function unmergedCommits(repo: Repository, tip: Tip): Promise<string[] | null> {
  const refs = await refsToJudgeBy(repo, tip, await readTargetRefs(repo, [tip.target]));
  const [best] = await rankCopies(
    repo,
    tip,
    refs.map(({ commit }) => commit),
  );
  return best?.lacking.map(({ commit }) => commit) ?? null;
}

const remembered = memo<IntegratedState>();

async function checkOnce(
  repo: Repository,
  tip: BranchTip,
  targets: Map<string, Ref[]>,
): Promise<IntegratedState> {
  const { head } = tip;
  if (head === null || isAtForeignBase(tip)) return NEW;
  const refs = await refsToJudgeBy(repo, tip, targets);
  const key = JSON.stringify([repo.commonDir, identityOf(tip), refs]);
  return remembered(key, () => compare(repo, { ...tip, head }, refs));
}

async function refsToJudgeBy(
  repo: Repository,
  { branch, target }: BranchTip,
  targets: Map<string, Ref[]>,
): Promise<Ref[]> {
  const refs = targets.get(target ?? "") ?? [];
  if (target === null || refs.length > 0) return refs;
  // A target that was deleted has usually been merged itself.
  const fallback = firstTarget(branch, await defaultBranch(repo));
  return (await readTargetRefs(repo, [fallback])).get(fallback ?? "") ?? [];
}

async function compare(repo: Repository, tip: Tip, refs: readonly Ref[]): Promise<IntegratedState> {
  const { git } = repo;
  const { head, base } = tip;
  if (refs.length === 0) {
    const since = base ? [`^${base.commit}`] : [];
    const count = await git.text(["rev-list", "--count", "--ignore-missing", head, ...since, "--"]);
    return unmerged(Number(count));
  }
  const [best] = await rankCopies(
    repo,
    tip,
    refs.map(({ commit }) => commit),
  );
  const ref = refs.find(({ commit }) => commit === best?.target);
  if (!best || !ref) throw new Error(`No copy of the target could be compared with ${head}`);
  if (best.how) return found(best.how, ref);
  if (best.lacking.length > 0) return unmerged(best.lacking.length);
  if (best.footing && !best.footing.isInTarget) return NEW;
  const hasWork =
    (await hasOwnCommits(git, tip, ref.commit)) && !(await hasDroppedAll(repo, tip, ref.commit));
  return hasWork ? found("merged", ref) : NEW;
}

/** Whether a reset has left a tip that the target contains with none of its work, in any form. */
async function hasDroppedAll(repo: Repository, tip: Tip, target: string): Promise<boolean> {
  const { head } = tip;
  const moves = await readMoves(repo.git, tip.branch);
  const resets = moves.map(({ action }) => /^(reset:|branch: Reset)/.test(action));
  const latest = moves.findIndex(makesCommit);
  if (latest < 0 || !resets.slice(0, latest).includes(true)) return false;
  const kept = await sharedOwnCommits(repo.git, tip, { fork: head, target, moves, absorbed: [] });
  if (kept.size > 0) return false;
  for (const { after, onto } of rebasesIn(moves)) {
    const copies = [...(await readGraph(repo.git, after, [onto])).keys()];
    if ((await heldBy(repo.git, head, copies)).length > 0) return false;
  }
  // A reset to the target is how a branch goes on after a squash.
  for (const { commit } of moves.filter((_, index) => resets[index - 1])) {
    if ((await findLanded(repo, { ...tip, head: commit }, head)).how) return false;
  }
  return true;
}

function found(how: IntegratedState["how"], { name }: Ref): IntegratedState {
  return { state: "integrated", how, into: shortRefName(name), commits: 0 };
}

function unmerged(commits: number): IntegratedState {
  return { state: "unmerged", how: null, into: null, commits };
}
