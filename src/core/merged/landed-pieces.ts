import type { Span } from "../git";
import { ancestorsOf, changesOf, type Graph, type Step } from "./branch-history";
import type { Arrival } from "./equivalence";
import type { Piece } from "./reverts";
import type { TargetHistory } from "./target-history";

/** What a merge or a fast-forward brought: each commit, all of them, and what each merge added. */
export function piecesOfShared(shared: Graph, history: TargetHistory): Piece[] {
  const changes = changesOf(shared);
  const [start, end] = [changes[0]?.from, [...shared.keys()].at(-1)];
  if (!start || !end) return [];
  const merges = history.commits.flatMap((merge) =>
    merge.merged
      .filter((parent) => shared.has(parent))
      .map((parent) => ({ change: merge, names: [merge.to], last: parent, landedIn: merge.to })),
  );
  const together = { change: { from: start, to: end }, names: [], last: end, landedIn: end };
  return [
    ...[...merges, together].map(({ last, ...piece }) => ({
      ...piece,
      commits: [...ancestorsOf(shared, last)],
      start,
      whole: true,
    })),
    ...changes.map((change) => pieceOfCommit(change, change.to, [change.to])),
  ];
}

/** What squashes and copies brought: all of it, each landing, and each commit. */
export function piecesOfArrivals(
  arrivals: readonly Arrival[],
  all: Graph,
  steps: readonly Step[],
): Piece[] {
  const [first, latest] = [arrivals[0], arrivals.at(-1)];
  const together = first &&
    latest &&
    first !== latest && {
      work: { from: first.work.from, to: latest.work.to },
      landing: { from: first.landing.from, to: latest.landing.to },
      copies: [],
    };
  return [...(together ? [together] : []), ...arrivals].flatMap(({ work, landing, copies }) => {
    // An amended commit's work lives on in the one that replaced it.
    const index = steps.findIndex(({ commit }) => commit === work.to);
    const last = index < 0 ? work.to : steps.slice(index).find((it) => !it.amended)?.commit;
    const before = ancestorsOf(all, work.from);
    const upToLast = [...ancestorsOf(all, last)];
    // Landing again what was reverted takes no new commit.
    const added = upToLast.filter((commit) => !before.has(commit));
    const commits = added.length > 0 ? added : upToLast;
    const piece = { commits, start: work.from, landedIn: landing.to, whole: true };
    const parts = changesOf(all).filter(({ to }) => commits.includes(to));
    return [
      { ...piece, change: work, names: [] },
      ...parts.map((change) => pieceOfCommit(change, landing.to, [])),
      { ...piece, change: landing, names: copies },
    ];
  });
}

function pieceOfCommit(change: Span, landedIn: string, names: string[]): Piece {
  return { change, names, commits: [change.to], start: change.from, landedIn, whole: false };
}
