import { contains, reversed, type Git, type Span } from "../git";
import type { Graph } from "./branch-history";
import type { Arrival } from "./equivalence";
import type { TargetCommit, TargetHistory } from "./target-history";

/** Landed work that one commit of the target could undo. */
export interface Piece {
  change: Span;
  /** The ids by which a revert's message may name it. */
  names: readonly string[];
  /** The branch's commits that make it, oldest first. */
  commits: string[];
  /** Where it starts in the branch. */
  start: string;
  /** A commit of the target that has it. A revert comes after that. */
  landedIn: string;
  /** All of a landing is undone also by a commit that does more. A part only by its exact inverse. */
  whole: boolean;
}

export interface Revert {
  commit: TargetCommit;
  piece: Piece;
}

interface Search {
  git: Git;
  history: TargetHistory;
  target: string;
  arrivals: readonly Arrival[];
  /** The branch's own commits that the target has. */
  shared: Graph;
  /** The newest state of the branch that has landed. */
  latest: string;
}

/**
 * The target's commits that undid landed work which has not come back since, oldest first.
 * Other later edits, of the same lines too, build on the work and leave it merged.
 */
export async function findReverts(search: Search, pieces: readonly Piece[]): Promise<Revert[]> {
  const { git, history, arrivals, shared, latest } = search;
  const landed = new Set(arrivals.flatMap(({ copies, ours }) => (ours ? copies : [])));
  const others = history.commits.filter(
    ({ to, merged }) => !landed.has(to) && ![to, ...merged].some((it) => shared.has(it)),
  );
  const inverses = await history.matches(
    pieces.map(({ change }) => reversed(change)),
    others,
  );
  const reverts: Revert[] = [];
  for (const commit of others) {
    const looksUndone = ({ whole }: Piece, index: number): boolean =>
      !!inverses[index]?.some((match) => match.commit === commit && (whole || match.exact));
    const isNamed = ({ names }: Piece): boolean =>
      commit.reverts.some((id) => names.some((name) => name.startsWith(id)));
    const alike = pieces.filter(looksUndone);
    const covered = new Set<string>();
    for (const piece of alike.length > 0 ? alike : pieces.filter(isNamed)) {
      if (piece.commits.every((it) => covered.has(it))) continue;
      if (!(await contains(git, commit.from, piece.landedIn))) continue;
      // A branch may take back its own work, and land that.
      if (await history.isIn(latest, reversed(piece.change))) continue;
      for (const it of piece.commits) covered.add(it);
      if (!(await cameBack(search, { commit, piece }))) reverts.push({ commit, piece });
    }
  }
  return reverts;
}

async function cameBack(search: Search, { commit, piece }: Revert): Promise<boolean> {
  const { git, history, target, arrivals } = search;
  const later = history.commits.slice(history.commits.indexOf(commit) + 1);
  const redone = (await history.matches([reversed(commit), piece.change], later)).flat();
  const returns = redone.map((match) => match.commit.to);
  for (const { ours, work, landing } of arrivals) {
    if (ours || (await contains(git, piece.start, work.from))) returns.push(landing.to);
  }
  for (const again of new Set(returns)) {
    if (again !== commit.to && (await contains(git, again, commit.to))) return true;
  }
  return history.isIn(target, piece.change);
}
