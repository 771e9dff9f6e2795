import { listRefs, readHead, resolveCommit, resolveRefName, shortRefName, type Ref } from "../git";
import { branchOfRef, findTask, surveyWorktrees } from "../model";
import type { Repository } from "../repository";
import { invalid, t } from "../shared";
import { fetchPullRequest } from "./pull-request";
import { fetchNamedBranch, freshRef } from "./remote-start";
import type { StartContext, StartPoint, StartRequest } from "./start";

/** Whether the request says what a new branch starts from. */
export function namesBase({ from, fresh, fromTask, withChanges }: StartRequest): boolean {
  return [from, fresh, fromTask, withChanges].some(isGiven);
}

function isGiven(option: unknown): boolean {
  return option !== undefined && option !== false;
}

export async function resolveStartPoint(
  repo: Repository,
  request: StartRequest,
  context: StartContext,
): Promise<StartPoint> {
  const { from, fresh, branch, pr, fromTask, withChanges, fetch } = request;
  const given = [
    withChanges && from === "HEAD" ? undefined : from,
    fresh,
    branch,
    pr,
    fromTask,
    withChanges,
  ];
  if (given.filter(isGiven).length > 1) {
    throw invalid("conflicting_options", t("Give one start point, not several."));
  }
  if (branch !== undefined && request.newBranch !== undefined) {
    throw invalid("conflicting_options", t("Continue on a branch or name a new one, not both."));
  }
  if (pr !== undefined) return fetchPullRequest(repo, { ...request, pr }, context);
  if (fromTask !== undefined) return fromTaskBranch(repo, fromTask);
  if (withChanges) return newBranchFrom(repo, "HEAD");

  const { base } = context.config;
  const named =
    branch ?? from ?? (fresh || base === "fresh" ? null : base === "head" ? "HEAD" : base);
  if (named === null) return newBranchFrom(repo, await freshRef(repo, context, fetch ?? false));
  if (named.includes("\0")) throw unknownRef(named);
  const fetched = fetch ? await fetchNamedBranch(repo, named, context) : null;
  const start = await (branch === undefined
    ? newBranchFrom(repo, named)
    : existingBranch(repo, branch));
  // A fetch moves the remote's branch, never the local one of that name.
  const isLocal = fetched !== null && shortRefName(fetched) !== shortRefName(named);
  if (isLocal && (await resolveCommit(repo.git, fetched)) !== start.base.commit) {
    warnOfDifference(repo, start.base.ref, fetched);
  }
  return start;
}

function warnOfDifference(repo: Repository, branch: string, remoteRef: string): void {
  const other = shortRefName(remoteRef);
  repo.warn(t('The local branch "{0}" is used as it is. It differs from {1}.', branch, other));
}

async function newBranchFrom(repo: Repository, revision: string): Promise<StartPoint> {
  const git = repo.currentPath ? repo.git.inCheckout(repo.currentPath) : repo.git;
  const current = revision === "HEAD" ? await readHead(git) : null;
  if (current?.branch) {
    return { base: { ref: current.branch, commit: current.head }, parentBranch: current.branch };
  }
  const [found, name] = await Promise.all([
    resolveCommit(git, revision),
    resolveRefName(git, revision),
  ]);
  if (!found && revision === "HEAD") {
    throw invalid("no_commit", t("The current branch has no commit yet. Commit something first."));
  }
  // Git gives no name for an ambiguous one, and knows a remote's branch only with its remote.
  const ref = name ?? (revision === "HEAD" ? null : await onlyRefNamed(repo, revision, found));
  const commit = found ?? (ref && (await resolveCommit(git, ref)));
  if (!commit) throw unknownRef(revision);
  return {
    base: { ref: ref ? shortRefName(ref) : revision, commit },
    parentBranch: (ref && branchOfRef(ref)) ?? undefined,
  };
}

async function onlyRefNamed(
  repo: Repository,
  name: string,
  commit: string | null,
): Promise<string | null> {
  if (!commit) return (await remoteCopies(repo, name))[0]?.name ?? null;
  const names = ["heads", "remotes", "tags"].map((kind) => `refs/${kind}/${name}`);
  const refs = (await listRefs(repo.git, ...names)).filter((ref) => names.includes(ref.name));
  const commits = await Promise.all(refs.map((ref) => resolveCommit(repo.git, ref.name)));
  if (new Set(commits).size > 1) throw ambiguous(name, refs);
  return refs[0]?.name ?? null;
}

async function existingBranch(repo: Repository, given: string): Promise<StartPoint> {
  const exactly = async (name: string): Promise<Ref | undefined> =>
    (await listRefs(repo.git, name)).find((ref) => ref.name === name && !ref.pointsAt);
  const ref =
    (await exactly(given.startsWith("refs/") ? given : `refs/heads/${given}`)) ??
    (await exactly(`refs/remotes/${given}`)) ??
    (await remoteCopies(repo, given))[0];
  const branch = ref && branchOfRef(ref.name);
  if (!ref || !branch) {
    throw invalid("unknown_branch", t('There is no branch "{0}".', given), {
      hint: "If it is new on the remote, add --fetch.",
    });
  }
  const local = ref.name.startsWith("refs/heads/") ? ref : await exactly(`refs/heads/${branch}`);
  if (!local) {
    return {
      base: { ref: shortRefName(ref.name), commit: ref.commit },
      existingBranch: branch,
      upstream: ref.name,
    };
  }
  if (local.commit !== ref.commit) warnOfDifference(repo, branch, ref.name);
  return { base: { ref: branch, commit: local.commit }, existingBranch: branch };
}

/** The remotes' branches of that name. Remotes that disagree leave the choice to the user. */
async function remoteCopies(repo: Repository, branch: string): Promise<Ref[]> {
  const refs = (await listRefs(repo.git, `refs/remotes/*/${branch}`)).filter(
    (ref) => branchOfRef(ref.name) === branch && !ref.pointsAt,
  );
  if (new Set(refs.map(({ commit }) => commit)).size > 1) throw ambiguous(branch, refs);
  return refs;
}

async function fromTaskBranch(repo: Repository, id: number): Promise<StartPoint> {
  const { last_worktree_key } = findTask(repo.store.ledger(), id);
  const facts = (await surveyWorktrees(repo)).find(
    ({ record }) => record.key === last_worktree_key,
  );
  const revision = facts?.branch ? `refs/heads/${facts.branch}` : facts?.head;
  if (!revision)
    throw invalid("task_has_no_branch", t("Task #{0} has no worktree to start from.", id));
  return newBranchFrom(repo, revision);
}

function unknownRef(revision: string): Error {
  return invalid("unknown_ref", t('"{0}" is not a branch, tag or commit here.', revision));
}

function ambiguous(name: string, refs: readonly Ref[]): Error {
  const names = refs.map((ref) => ref.name);
  const message = t('"{0}" is ambiguous. Give one of these in full: {1}', name, names.join(", "));
  return invalid("ambiguous_ref", message, { details: { refs: names } });
}
