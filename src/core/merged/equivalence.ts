import { contains, touchedFiles, type Git, type Span } from "../git";
import type { Step } from "./branch-history";
import type { TargetCommit, TargetHistory } from "./target-history";

export type Equivalence = "squashed" | "rebased";

/** Some of a branch's work arriving in the target. */
export interface Arrival {
  /** The work, as the branch has it. */
  work: Span;
  /** The change of the target that brought it. */
  landing: Span;
  /** The target's commits that make that change. */
  copies: string[];
  how: Equivalence;
  /** Our own integration, which brings all that the target lacks. */
  ours: boolean;
}

export interface Search {
  git: Git;
  history: TargetHistory;
  steps: readonly Step[];
  /** Where the work started that the branch already shares with the target. */
  origins: readonly string[];
}

/** Follows the target's commits, and finds each squash and each run of copies after the known ones. */
export async function findArrivals(search: Search, known: readonly Arrival[]): Promise<Arrival[]> {
  const { history, steps } = search;
  const arrivals = [...known];
  for (;;) {
    const last = arrivals.at(-1);
    const done = steps.findIndex(({ commit }) => commit === last?.work.to);
    const seen = history.commits.findLastIndex(({ to }) => last?.copies.includes(to));
    const later = history.commits.slice(seen + 1);
    if (later.length === 0 || steps.length === 0) return arrivals;
    const next = (await findCopies(search, done, later)) ?? (await findSquash(search, done, later));
    if (!next) return arrivals;
    arrivals.push(next);
  }
}

/**
 * For work that the target has in a form that no commit shows: the newest step that the target
 * still has more of than the head does. Merging from the fork point cannot see what was taken back.
 */
export async function findTakenBack(
  { git, history, steps }: Search,
  { after, target }: { after: number; target: string },
): Promise<Step | undefined> {
  const head = steps.at(-1);
  if (!head) return undefined;
  const earlier = steps.slice(after + 1, -1).filter(({ fork }) => fork === head.fork);
  const sinceFork = earlier.map(({ fork, commit }) => ({ from: fork, to: commit }));
  const untilHead = earlier.map(({ commit }) => ({ from: commit, to: head.commit }));
  const touched = await touchedFiles(git, [...sinceFork, ...untilHead]);
  for (const [index, step] of [...earlier.entries()].reverse()) {
    const before = new Set(touched[index]);
    if (!touched[earlier.length + index]?.some((file) => before.has(file))) continue;
    if (!(await history.isIn(target, { from: step.commit, to: head.commit }))) return step;
  }
  return undefined;
}

/** Two or more of the next commits, each with a copy of its own, in any order. */
async function findCopies(
  search: Search,
  done: number,
  later: readonly TargetCommit[],
): Promise<Arrival | null> {
  const { history, steps } = search;
  const next = steps.slice(done + 1).filter(({ isMerge, amended }) => !isMerge && !amended);
  if (next.length < 2) return null;
  const spans = next.map(({ parent, commit }) => ({ from: parent, to: commit }));
  const used = new Set<TargetCommit>();
  for (const matches of await history.matches(spans, later)) {
    const copy = matches.find(({ commit, exact }) => exact && !used.has(commit));
    if (!copy) break;
    used.add(copy.commit);
  }
  const copies = later.filter((commit) => used.has(commit));
  const [step, first, last] = [next[used.size - 1], copies[0], copies.at(-1)];
  if (used.size < 2 || !step || !first || !last) return null;
  const work = { from: startsOf(step, steps[done])[0], to: step.commit };
  if (!(await arrivesWith(search, work, last))) return null;
  const landing = { from: first.from, to: last.to };
  return { work, landing, copies: copies.map(({ to }) => to), how: "rebased", ours: false };
}

/**
 * The oldest commit that brings the work up to some step. It may change other files too. Of steps
 * with the same content it takes the oldest, as those between them may land later.
 */
async function findSquash(
  search: Search,
  done: number,
  later: readonly TargetCommit[],
): Promise<Arrival | null> {
  const { history, steps, origins } = search;
  const spans = steps
    .slice(Math.max(done, 0))
    .flatMap((step) =>
      [...origins, ...startsOf(step, steps[done])].map((from) => ({ from, to: step.commit })),
    );
  const found = (await history.matches(spans, later))
    .flatMap((matches, index) => matches.map((it) => ({ ...it, work: spans[index] as Span })))
    // Every branch that merges the target shows the same work arriving once more.
    .filter(({ commit, work }) => work.to !== steps[done]?.commit || commit.merged.length === 0)
    .sort((a, b) => later.indexOf(a.commit) - later.indexOf(b.commit) || b.edits - a.edits);
  for (const { commit, work } of found) {
    if (!(await arrivesWith(search, work, commit))) continue;
    const isOne = steps.some((it) => it.commit === work.to && it.parent === work.from);
    const landing = { from: commit.from, to: commit.to };
    return { work, landing, copies: [commit.to], how: isOne ? "rebased" : "squashed", ours: false };
  }
  return null;
}

/** A later landing brings what is new since the last one or, after a revert, all of it again. */
function startsOf(step: Step, done: Step | undefined): [string, ...string[]] {
  return done?.fork === step.fork && done !== step ? [done.commit, step.fork] : [step.fork];
}

async function arrivesWith(
  { git, history }: Search,
  work: Span,
  { to: commit }: TargetCommit,
): Promise<boolean> {
  const [isOlder, isIn] = await Promise.all([
    contains(git, work.to, commit),
    history.isIn(commit, work),
  ]);
  return isIn && !isOlder;
}
