import { contains, fetchPullTip, requireHead, resolveCommit } from "../git";
import { copiesOfTargets, readMoves, type Lacking } from "../merged";
import {
  notePullSource,
  pullSourceOf,
  recordByKey,
  remoteOfPull,
  type PullSource,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { revokeTrust } from "../setup";
import {
  hasErrorCode,
  invalid,
  shellWord,
  t,
  toWtaskError,
  type Controls,
  type WtaskError,
} from "../shared";
import type { SourceOptions, UpdateSource } from "./update-source";

/** How far back the reflog is searched for a commit that was rewritten. */
const MOVES = 100;

export function unknownPullRemote({ name, pull_request }: Worktree): WtaskError {
  return invalid(
    "no_remote",
    t('It is not known which remote has the pull request of "{0}".', name),
    {
      hint: `wtask create ${shellWord(name)} --pr ${String(pull_request?.number)} --fetch`,
    },
  );
}

function sourceOf(repo: Repository, { key, pull_request }: Worktree): PullSource | null {
  return key && pull_request ? pullSourceOf(recordByKey(repo.store.ledger(), key)) : null;
}

/** Null if the worktree is no pull request. Unless `required`, a failure is only a warning. */
export async function fetchOwnPull(
  repo: Repository,
  worktree: Worktree,
  required: boolean,
  controls: Controls,
): Promise<string | null> {
  const source = sourceOf(repo, worktree);
  if (!source || !worktree.pull_request) return null;
  const { number } = worktree.pull_request;
  try {
    const remote = await remoteOfPull(repo, source);
    if (!remote) throw unknownPullRemote(worktree);
    controls.onProgress?.(t("Fetching pull request {0} from {1}…", number, remote));
    const tip = await fetchPullTip(repo.git, { remote, ref: source.ref }, controls);
    if (!tip) repo.warn(t('The remote "{0}" has no pull request {1}.', remote, number));
    return tip;
  } catch (error) {
    if (required || hasErrorCode(error, "cancelled")) throw error;
    const { message } = toWtaskError(error);
    repo.warn(t("Pull request {0} could not be checked for new commits: {1}", number, message));
    return null;
  }
}

/** How the worktree gets its pull request's commit `tip`. Null if it has nothing new. */
export async function planPull(
  repo: Repository,
  worktree: Worktree,
  tip: string,
  options: SourceOptions,
): Promise<UpdateSource | null> {
  const { git } = repo;
  const head = requireHead(worktree);
  const tips = sourceOf(repo, worktree)?.tips ?? [];
  const taken = await lastTaken(repo, worktree, tips);
  if (taken?.commit === tip) return null;
  const isForced = taken !== null && !(await contains(git, tip, taken.commit));
  const isWoundBack = isForced && taken.isHeld && (await contains(git, taken.commit, tip));
  if (!isWoundBack && (await contains(git, head, tip))) return null;

  // After a force push a merge would keep the dropped commits, and a push would bring them back.
  const own = taken?.isHeld ? await ownCommits(repo, worktree, [...tips, tip]) : null;
  const rebase = own !== null && (isForced || !!options.rebase) && !(await editsInMerge(repo, own));
  const start = taken && (isForced || !taken.isHeld) ? taken.commit : null;
  const losesTrust = !!worktree.pull_request?.trusted && !isTrustedNow(options, tip);
  return {
    ref: tip,
    label: `pull request ${String(worktree.pull_request?.number)}`,
    plan: { head, tip, start, rebase },
    commits: own,
    parent: null,
    isUntrusted: losesTrust,
    begin: async () => {
      if (losesTrust) await revokeTrust(repo, worktree, tip);
      await notePullSource(repo, worktree.key ?? "", { tip });
    },
    done: () => Promise.resolve(),
  };
}

export function isTrustedNow({ trust }: SourceOptions, commit: string): boolean {
  return trust === true || trust === commit;
}

/** The newest tip that the branch has, or has rewritten. An aborted or undone update took none. */
async function lastTaken(
  repo: Repository,
  worktree: Worktree,
  tips: readonly string[],
): Promise<{ commit: string; isHeld: boolean } | null> {
  const { git } = repo;
  for (const commit of tips.toReversed()) {
    if (!(await resolveCommit(git, commit))) continue;
    if (await contains(git, requireHead(worktree), commit)) return { commit, isHeld: true };
    const moves = await readMoves(git.inCheckout(worktree.path), worktree.branch);
    for (const [index, move] of moves.slice(0, MOVES).entries()) {
      if (!(await contains(git, move.commit, commit))) continue;
      if (/^(rebase|commit \(amend\))/.test(moves[index - 1]?.action ?? ""))
        return { commit, isHeld: false };
      break;
    }
  }
  return null;
}

/** The commits that are neither the pull request's nor the target's, oldest first. */
async function ownCommits(
  repo: Repository,
  worktree: Worktree,
  tips: readonly string[],
): Promise<Lacking[]> {
  const copies = (await copiesOfTargets(repo, [worktree]))(worktree.target);
  const others = [...tips, ...copies].map((it) => `^${it}`);
  const lines = await repo.git.lines(
    ["rev-list", "--reverse", "--topo-order", "--parents", "--ignore-missing", "--stdin", "--"],
    { input: [requireHead(worktree), ...others, ""].join("\n") },
  );
  return lines.map((line) => {
    const [commit = "", ...parents] = line.split(" ");
    return { commit, isMerge: parents.length > 1, amends: null };
  });
}

/** A rebase leaves merges out, and with them what was resolved or edited there. */
async function editsInMerge(repo: Repository, commits: readonly Lacking[]): Promise<boolean> {
  const merges = commits.filter(({ isMerge }) => isMerge).map(({ commit }) => commit);
  if (merges.length === 0) return false;
  const options = ["--remerge-diff", "--format=", "--name-only", "--no-show-signature"];
  return (await repo.git.text(["show", ...options, ...merges, "--"])) !== "";
}
