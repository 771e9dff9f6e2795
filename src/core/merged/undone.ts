import { contains, reversed, type Git, type Span } from "../git";
import { ancestorsOf, type Graph } from "./branch-history";
import type { Arrival } from "./equivalence";
import type { Revert } from "./reverts";
import type { TargetHistory } from "./target-history";

export interface Undone {
  /** The branch's commits that must land again. */
  undone: Set<string>;
  minus: (Span & { start: string })[];
}

interface Branch {
  head: string;
  /** Its commits that the target lacks, and those with the ones that they share. */
  own: Graph;
  all: Graph;
  /** The commits on which `own` and `all` build. */
  left: string;
  since: string;
}

/** What the reverts have taken from the branch's landed work. */
export async function undoneBy(
  reverts: readonly Revert[],
  { git, history, arrivals }: { git: Git; history: TargetHistory; arrivals: readonly Arrival[] },
  { head, own, all, left, since }: Branch,
): Promise<Undone> {
  const undone = new Set<string>();
  const minus: Undone["minus"] = [];
  for (const { commit, piece } of reverts) {
    // Merging the target has taken the work out of the branch too, unless git never knew it had landed.
    const isMerged = await contains(git, head, commit.to);
    if (!isMerged) minus.push({ ...reversed(piece.change), start: piece.start });
    // A landing after an update counts all earlier commits as its own, also those that stay landed.
    let lost = piece.commits;
    for (const to of [left, ...arrivals.map(({ work }) => work.to)]) {
      const upTo = ancestorsOf(all, to);
      const rest = lost.filter((it) => !upTo.has(it));
      const isPart = rest.length > 0 && rest.length < lost.length;
      if (isPart && (await history.isIn(commit.to, { from: since, to }))) lost = rest;
    }
    for (const it of lost) if (!isMerged || own.has(it)) undone.add(it);
    // A revert may happen to make the branch's next change too. Landing again needs that commit.
    const alike = arrivals.find(({ copies }) => copies.includes(commit.to))?.work;
    const earlier = ancestorsOf(own, alike?.from);
    for (const it of ancestorsOf(own, alike?.to)) if (!earlier.has(it)) undone.add(it);
  }
  return { undone, minus };
}
