import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { shortRefName, type Ref } from "../git/refs";
import type { Repository } from "../repository";
import { toWtaskError } from "../shared/errors";
import { memo } from "../shared/memo";
import { t } from "../shared/text";
import type { Base } from "../store/schema";
import { countOnce } from "../worktrees/changes";
import { defaultBranch, firstTarget, readTargetRefs } from "../worktrees/target";
import { findEquivalent, type Equivalence } from "./equivalence";
import { hasOwnCommits, isAtForeignBase } from "./own-commits";

/** A `Worktree` has these fields. */
export interface BranchTip {
  head: string | null;
  branch: string | null;
  base: Base | null;
  target: string | null;
}

export interface IntegratedState {
  /** `new` has no commits of its own yet, so it is not finished work. */
  state: "new" | "integrated" | "unmerged";
  /** `merged` includes a fast-forward, and `rebased` a cherry-pick. Null unless integrated. */
  how: "merged" | Equivalence | null;
  /** Where the work was found, such as `origin/main`. Null unless integrated. */
  into: string | null;
  /** The commits that the target lacks. Zero unless unmerged. */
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
  const targets = await readTargetRefs(
    repo,
    tips.map(({ target }) => target),
  );
  return pLimit(availableParallelism()).map(tips, (tip) =>
    checkOnce(repo, tip, targets).catch((error: unknown) => {
      const { message } = toWtaskError(error);
      repo.warn(t('Whether "{0}" is merged could not be checked: {1}', tip.name, message));
      return null;
    }),
  );
}

const remembered = memo<IntegratedState>();

async function checkOnce(
  repo: Repository,
  tip: BranchTip,
  targets: Map<string, Ref[]>,
): Promise<IntegratedState> {
  const { head, branch, base, target } = tip;
  if (head === null || isAtForeignBase(tip)) return NEW;
  let refs = targets.get(target ?? "") ?? [];
  if (target !== null && refs.length === 0) {
    // A target that was deleted has usually been merged itself.
    const fallback = firstTarget(branch, await defaultBranch(repo));
    refs = (await readTargetRefs(repo, [fallback])).get(fallback ?? "") ?? [];
  }

  const key = JSON.stringify([repo.commonDir, head, branch, base, refs]);
  return remembered(key, () => compare(repo, { ...tip, head }, refs));
}

async function compare(
  repo: Repository,
  tip: BranchTip & { head: string },
  refs: readonly Ref[],
): Promise<IntegratedState> {
  const { git } = repo;
  const { head, base } = tip;
  if (refs.length === 0) {
    const since = base ? [`^${base.commit}`] : [];
    const count = await git.text(["rev-list", "--count", "--ignore-missing", head, ...since, "--"]);
    return unmerged(Number(count));
  }
  const copies = await Promise.all(
    refs
      .filter((ref, index) => refs.findIndex(({ commit }) => commit === ref.commit) === index)
      .map(async (ref) => ({ ...ref, ...(await countOnce(repo, head, ref.commit)) })),
  );
  const holder = copies.find(({ ahead }) => ahead === 0);
  if (holder) return (await hasOwnCommits(git, tip, holder.commit)) ? found("merged", holder) : NEW;
  for (const copy of copies) {
    const how = await findEquivalent(repo, head, copy.commit);
    if (how) return found(how, copy);
  }
  return unmerged(Math.min(...copies.map(({ ahead }) => ahead)));
}

function found(how: IntegratedState["how"], { name }: Ref): IntegratedState {
  return { state: "integrated", how, into: shortRefName(name), commits: 0 };
}

function unmerged(commits: number): IntegratedState {
  return { state: "unmerged", how: null, into: null, commits };
}
