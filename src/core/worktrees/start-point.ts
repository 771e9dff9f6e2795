import type { Config } from "../config/definition";
import { listRefs, shortRefName } from "../git/refs";
import { resolveCommit, resolveRefName } from "../git/rev-parse";
import type { Git } from "../git/runner";
import type { Repository } from "../repository";
import { invalid } from "../shared/errors";
import { t } from "../shared/text";
import type { Base } from "../store/schema";
import { branchOfRef } from "./target";

export interface StartRequest {
  /** Any branch, tag or commit to start a new branch from. */
  from?: string;
  /** An existing branch to continue on. */
  branch?: string;
}

export interface StartPoint {
  base: Base;
  /** The branch to check out, instead of making one. */
  existingBranch: string | null;
  /** The branch that a new one starts from, which suggests its target. */
  parentBranch: string | null;
}

export async function resolveStartPoint(
  repo: Repository,
  request: StartRequest,
  config: Config,
): Promise<StartPoint> {
  if (request.from !== undefined && request.branch !== undefined) {
    throw invalid("conflicting_options", t("Give one start point, not several."));
  }
  if (request.branch !== undefined) return existingBranch(repo.git, request.branch);
  const git = repo.currentPath ? repo.git.inCheckout(repo.currentPath) : repo.git;
  return newBranchFrom(git, request.from ?? (config.base === "head" ? "HEAD" : config.base));
}

async function newBranchFrom(git: Git, revision: string): Promise<StartPoint> {
  const [commit, ref] = await Promise.all([
    resolveCommit(git, revision),
    resolveRefName(git, revision),
  ]);
  if (!commit && revision === "HEAD") {
    throw invalid("no_commit", t("The current branch has no commit yet. Commit something first."));
  }
  if (!commit) {
    throw invalid("unknown_ref", t('"{0}" is not a branch, tag or commit here.', revision));
  }
  return {
    base: { ref: ref ? shortRefName(ref) : revision, commit },
    existingBranch: null,
    parentBranch: ref && branchOfRef(ref),
  };
}

async function existingBranch(git: Git, branch: string): Promise<StartPoint> {
  const name = `refs/heads/${branch}`;
  const ref = (await listRefs(git, name)).find((candidate) => candidate.name === name);
  if (!ref) throw invalid("unknown_branch", t('There is no branch "{0}".', branch));
  return { base: { ref: branch, commit: ref.commit }, existingBranch: branch, parentBranch: null };
}
