import { contains, resolveCommit, trackingRef } from "../git";
import {
  isSameProject,
  type HostApi,
  type HostProject,
  type HostPullRequest,
  type Remotes,
} from "../hosts";
import { chooseRemote } from "../integration";
import { defaultBranch, pullSourceOf, type Worktree } from "../model";
import type { Repository } from "../repository";
import { now } from "../shared";
import { answerKey, readHostAnswers, type PullRequestState } from "../store";

/** A worktree that the host may have a pull request for. */
export interface PushedWorktree {
  worktree: Worktree;
  key: string;
  branch: string;
  /** The project that its branch is pushed to. */
  source: string | null;
  /** Set if it is a checked-out pull request. */
  number: number | null;
  known: PullRequestState | null;
}

/** The worktrees that were pushed. The name of any other branch never leaves the machine. */
export async function pushedWorktrees(
  repo: Repository,
  remotes: Remotes,
  worktrees: readonly Worktree[],
): Promise<PushedWorktree[]> {
  const copies = new Set(
    await repo.git.lines(["for-each-ref", "--format=%(refname)", "refs/remotes/"]),
  );
  const answers = readHostAnswers(repo.store).worktrees;
  const records = repo.store.ledger().worktrees;
  const fallback = await defaultBranch(repo);
  return worktrees.flatMap((worktree) => {
    const { main, status, branch } = worktree;
    if (main || status === "removed" || !branch || branch === fallback) return [];
    const key = answerKey(worktree);
    const known = answers[key]?.pr ?? null;
    const record = records.find((it) => it.key === worktree.key);
    const pull = record && pullSourceOf(record);
    if (pull) {
      // The same number is another pull request on another remote.
      const project = remotes.projects.get(pull.remote ?? remotes.remote)?.project ?? null;
      const number = isSameProject(project, remotes.home.project) && record.pull_request?.number;
      return number ? { worktree, key, branch, number, known, source: null } : [];
    }
    const hosted = [...remotes.projects].filter(([, { host }]) => host === remotes.home.host);
    const own = pushRemote(remotes, branch);
    // The host deletes a merged branch, and a fetch then prunes our copy of it.
    const wasPushed =
      key in answers || remotes.config.get(`branch.${branch}.merge`) === `refs/heads/${branch}`;
    const having = hosted.filter(([remote]) => copies.has(trackingRef({ remote, branch })));
    const isOwn = ([remote]: [string, HostProject]): boolean => remote === own;
    const source = having.find(isOwn) ?? having[0] ?? (wasPushed ? hosted.find(isOwn) : undefined);
    if (!source && !known) return [];
    return { worktree, key, branch, number: null, known, source: source?.[1].project ?? null };
  });
}

/** Asks about all of them at once, and gives each its own pull request or null. */
export async function askAbout(
  repo: Repository,
  api: HostApi,
  pushed: readonly PushedWorktree[],
): Promise<(PullRequestState | null)[]> {
  const branches = pushed.flatMap(({ source, branch }) => (source ? branch : []));
  const numbers = pushed.flatMap(
    ({ source, number, known }) => number ?? (source ? [] : (known?.number ?? [])),
  );
  const all = await api.pullRequests([...new Set(branches)], [...new Set(numbers)]);
  all.sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)) || b.number - a.number);
  const states: (PullRequestState | null)[] = [];
  for (const one of pushed) {
    const found = await ownOf(repo, one, all);
    if (found?.state === "merged" && !found.merged_as) {
      const isKnown = one.known?.state === "merged" && one.known.number === found.number;
      found.merged_as =
        (isKnown ? one.known?.merged_as : await api.squashOf?.(found.number)) ?? null;
    }
    states.push(found ? stateOf(found) : null);
  }
  return states;
}

export function isOpen({ state }: Pick<PullRequestState, "state">): boolean {
  return state === "open" || state === "draft";
}

export function stateOf(pull: HostPullRequest): PullRequestState {
  const { number, url, state, checks, review, head, base, merged_as } = pull;
  return { number, url, state, checks, review, head, base, merged_as, checked_at: now() };
}

/** A stranger's fork may have a branch of the same name, and so may work of long ago. */
async function ownOf(
  repo: Repository,
  { worktree, branch, source, number, known }: PushedWorktree,
  all: readonly HostPullRequest[],
): Promise<HostPullRequest | undefined> {
  for (const pull of all) {
    if (pull.number === number || pull.number === known?.number) return pull;
    if (pull.branch !== branch || !source || !isSameProject(pull.source, source)) continue;
    if (isOpen(pull) || pull.created_at > (worktree.created_at ?? Infinity)) return pull;
    if (await isOwnCommit(repo, worktree, pull.head)) return pull;
  }
  return undefined;
}

async function isOwnCommit(
  { git }: Repository,
  { head, base }: Worktree,
  commit: string,
): Promise<boolean> {
  if (commit === head) return true;
  if (!head || !commit || !(await resolveCommit(git, commit))) return false;
  return (
    (await contains(git, head, commit)) && !(base && (await contains(git, base.commit, commit)))
  );
}

function pushRemote({ config }: Remotes, branch: string): string | null {
  try {
    return chooseRemote(config, branch);
  } catch {
    return null;
  }
}
