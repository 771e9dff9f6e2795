import {
  createBranch,
  deleteRef,
  readBranchSettings,
  resolveCommit,
  returnBranchSettings,
} from "../git";
import { checkIntegrated, unmergedCommits, type IntegratedState } from "../merged";
import {
  checkBranchNotInUse,
  describeWorktree,
  eventOf,
  findRemoved,
  findWorktree,
  surveyWorktrees,
  targetBranches,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { invalid, now, refused, shellWord, t, toWtaskError } from "../shared";
import { forgetDeleted, keptTip, listDeleted, rememberDeleted } from "./deleted-branches";

export interface BranchDeletion {
  worktree: Worktree;
  branch: string;
  commit: string;
  integrated: IntegratedState;
  /** The subjects of the newest commits that deleting would discard. Empty if it is free. */
  at_risk: string[];
}

const MAX_LISTED_COMMITS = 20;

/** What deleting a removed worktree's branch would lose. Refuses what no approval allows. */
export async function planBranchDeletion(repo: Repository, name: string): Promise<BranchDeletion> {
  const all = await surveyWorktrees(repo);
  const facts = requireRemoved(findWorktree(repo, all, name));
  const { branch } = facts;
  const commit = branch && (await resolveCommit(repo.git, `refs/heads/${branch}`));
  if (!branch || !commit) throw invalid("no_branch", t('"{0}" has no branch left.', facts.name));
  await checkDeletable(repo, all, branch);

  const worktree = await describeWorktree(repo, facts);
  const integrated = await checkIntegrated(repo, { ...worktree, head: commit });
  const at_risk = await commitsAtRisk(repo, { worktree, branch, commit, integrated });
  return { worktree, branch, commit, integrated, at_risk };
}

/** Stops if the branch has moved since the plan. `restoreBranch` undoes it. */
export async function deleteBranch(
  repo: Repository,
  plan: BranchDeletion,
  { discard = false } = {},
): Promise<Worktree> {
  const { worktree, branch, commit, at_risk } = plan;
  if (at_risk.length > 0 && !discard) {
    throw refused(
      "branch_not_integrated",
      t('The branch "{0}" has work that is not merged:\n{1}', branch, at_risk.join("\n")),
      {
        hint: `If it was merged on the remote: wtask delete-branch ${shellWord(worktree.name)} --fetch. To delete it anyway, add --discard.`,
        details: { branch, commit, at_risk },
      },
    );
  }
  await repo.store.transact(async (tx) => {
    const all = await surveyWorktrees(repo, tx.ledger);
    const { record } = requireRemoved(findWorktree(repo, all, worktree.key ?? worktree.name));
    await checkDeletable(repo, all, branch);
    if ((await resolveCommit(repo.git, `refs/heads/${branch}`)) !== commit) {
      throw refused("branch_moved", t('The branch "{0}" has changed meanwhile.', branch));
    }
    const settings = await readBranchSettings(repo.git, branch);
    await rememberDeleted(repo, { key: record.key, branch, commit, settings, at: now() });
    await deleteRef(repo.git, `refs/heads/${branch}`, commit);
    tx.emit("branch.deleted", { ...eventOf(record), branch, commit, discarded: at_risk });
    tx.save();
    // Left behind, its upstream would pass to the next branch of that name.
    if (settings.length > 0) await repo.git.run(["config", "--remove-section", `branch.${branch}`]);
  });
  return worktree;
}

/**
 * Deletes a removed worktree's branch if its work is merged, and returns its name. Restoring the
 * worktree brings it back. The worktree has gone either way, so a failure is only a warning.
 */
export async function deleteMergedBranch(
  repo: Repository,
  { key, name, branch }: Pick<Worktree, "key" | "name" | "branch">,
): Promise<string | null> {
  if (branch === null) return null;
  try {
    const plan = await planBranchDeletion(repo, key ?? name);
    if (plan.integrated.state !== "integrated") return null;
    await deleteBranch(repo, plan);
    return plan.branch;
  } catch (error) {
    repo.warn(t('The branch "{0}" was not deleted: {1}', branch, toWtaskError(error).message));
    return null;
  }
}

export async function restoreBranch(repo: Repository, name: string): Promise<Worktree> {
  const restored = await repo.store.transact(async (tx) => {
    const all = await surveyWorktrees(repo, tx.ledger);
    const facts = findRemoved(repo, all, name) ?? findWorktree(repo, all, name);
    const deleted = listDeleted(repo).findLast(({ key }) => key === facts.record.key);
    if (!deleted) {
      throw invalid("no_deleted_branch", t('No deleted branch of "{0}" is kept.', facts.name));
    }
    const { branch, settings } = deleted;
    const commit = await keptTip(repo, deleted);
    const present = await resolveCommit(repo.git, `refs/heads/${branch}`);
    if (present !== null && present !== commit) {
      throw refused(
        "branch_exists",
        t('Another branch is now called "{0}". The deleted one was at {1}.', branch, commit),
        { hint: `git branch NEW-NAME ${commit}`, details: { branch, commit } },
      );
    }
    if (present === null) await createBranch(repo.git, branch, commit);
    await returnBranchSettings(repo.git, branch, settings);
    await forgetDeleted(repo, deleted);
    tx.emit("branch.restored", { ...eventOf(facts.record), branch, commit });
    return facts;
  });
  return describeWorktree(repo, restored);
}

async function commitsAtRisk(
  repo: Repository,
  { worktree, branch, commit, integrated }: Omit<BranchDeletion, "at_risk">,
): Promise<string[]> {
  if (integrated.state === "integrated") return [];
  const log = ["log", "--no-show-signature", "--format=%h %s"];
  const list = (revisions: string[], most = MAX_LISTED_COMMITS): Promise<string[]> =>
    repo.git.lines([
      ...log,
      `--max-count=${Math.min(most, MAX_LISTED_COMMITS)}`,
      ...revisions,
      "--",
    ]);
  if (integrated.state === "new") {
    // A branch with no commits of its own can still be the last to hold those that it started from.
    return list([commit, "--not", `--exclude=${branch}`, "--branches", "--tags", "--remotes"]);
  }
  const commits = await unmergedCommits(repo, { ...worktree, head: commit });
  if (!commits?.length) return list([commit], integrated.commits);
  return list(["--no-walk=unsorted", ...commits.slice(-MAX_LISTED_COMMITS).reverse()]);
}

function requireRemoved(facts: WorktreeFacts): WorktreeFacts {
  if (facts.record.status === "removed" && !facts.record.operation) return facts;
  throw refused("branch_in_use", t('Remove "{0}" before deleting its branch.', facts.name), {
    hint: `wtask remove ${shellWord(facts.name)}`,
  });
}

async function checkDeletable(
  repo: Repository,
  all: WorktreeFacts[],
  branch: string,
): Promise<void> {
  checkBranchNotInUse(all, branch);
  if ((await targetBranches(repo, all)).has(branch)) {
    throw refused("branch_is_target", t('Other work is meant for the branch "{0}".', branch));
  }
}
