import { resolveCommit, type Git, type Span } from "../git";
import {
  readGraph,
  readMoves,
  rebasesIn,
  type BranchTip,
  type Move,
  type Tip,
} from "./branch-history";

/** Reflog entries that move a branch without making a commit. */
const ONLY_MOVES = /^(branch|reset|clone|fetch|rebase|pull.*\(finish\))\b|: fast-forward|^$/i;

export function makesCommit({ action }: Move): boolean {
  return !ONLY_MOVES.test(action);
}

export function commitsMadeIn(moves: readonly Move[]): Set<string> {
  return new Set(moves.filter(makesCommit).map(({ commit }) => commit));
}

/** Whether the tip is still where it started, on commits that are another branch's work. */
export function isAtForeignBase(tip: BranchTip): boolean {
  return tip.head === tip.base?.commit && !continuesItsBase(tip);
}

/** Tells, for a tip that the target contains, merged work from a branch that only followed along. */
export async function hasOwnCommits(git: Git, tip: Tip, target: string): Promise<boolean> {
  const { head, branch, base } = tip;
  const [moves, mainline] = await Promise.all([
    readMoves(git, branch),
    lastOnMainline(git, head, target),
  ]);
  if (commitsMadeIn(moves).size > 0) return true;
  if (tip.foundations?.includes(head)) return false;
  // Off the target's own line, the tip can only have come in through a merge.
  if (mainline !== head) return true;
  return !isWholeStory(moves) && base !== null && base.commit !== head;
}

/**
 * The branch's own commits among those that it shares with the target, oldest first, with their
 * parents. The others it only took over from the target. `absorbed` are landings that stand in
 * for its commits.
 */
export async function sharedOwnCommits(
  git: Git,
  tip: Tip,
  {
    fork,
    target,
    moves,
    absorbed,
  }: { fork: string; target: string; moves: readonly Move[]; absorbed: readonly Span[] },
): Promise<Map<string, string[]>> {
  const start = tip.base && !continuesItsBase(tip) ? [tip.base.commit] : [];
  if (start.includes(fork)) return new Map();
  const since = tip.base?.commit ?? moves.at(-1)?.commit;
  const shared = since ? await readGraph(git, fork, [since]) : new Map<string, string[]>();
  const made = commitsMadeIn(moves);
  const rebases = rebasesIn(moves).map(({ after, onto }) => ({ head: after, from: onto }));
  const copies = absorbed.map(({ from, to }) => ({ head: to, from }));
  for (const { head, from } of [...rebases, ...tip.landings, ...copies]) {
    if (!shared.has(head)) continue;
    for (const commit of (await readGraph(git, head, [from])).keys()) made.add(commit);
  }
  const known = new Map([...shared].filter(([commit]) => made.has(commit)));
  if (known.size > 0 && !continuesItsBase(tip)) return known;

  // Nothing tells who made them, so the shape of the history must.
  const mainline = await lastOnMainline(git, fork, target);
  if (mainline && mainline !== fork) {
    return new Map([...(await readGraph(git, fork, [mainline, ...start])), ...known]);
  }
  return isWholeStory(moves) ? known : shared;
}

/** A worktree on an existing branch or a pull request starts with work of its own. */
export function continuesItsBase({ base, branch }: Pick<BranchTip, "base" | "branch">): boolean {
  const ref = `/${base?.ref ?? ""}`;
  return ref.endsWith(`/${branch ?? ""}`) || /\/(pull|merge-requests)\/\d+/.test(ref);
}

function isWholeStory(moves: readonly Move[]): boolean {
  return moves.at(-1)?.action.startsWith("branch: Created") ?? false;
}

/** The newest of the target's first parents that the commit has. */
async function lastOnMainline(git: Git, commit: string, target: string): Promise<string | null> {
  const count = ["rev-list", "--count", "--first-parent", target, `^${commit}`, "--"];
  return resolveCommit(git, `${target}~${await git.text(count)}`);
}
