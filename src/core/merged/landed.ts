import {
  contains,
  forkPoint,
  resolveCommit,
  touchedFiles,
  type Git,
  type Ref,
  type Span,
} from "../git";
import type { Repository } from "../repository";
import { memo } from "../shared";
import { absorbedLandings } from "./absorbed";
import { branchesApart } from "./apart";
import {
  ancestorsOf,
  changeOf,
  changesOf,
  identityOf,
  readGraph,
  readMoves,
  stepsOf,
  type BranchTip,
  type Graph,
  type Step,
  type Tip,
} from "./branch-history";
import { findArrivals, findTakenBack, type Arrival, type Equivalence } from "./equivalence";
import { readFooting, type Footing } from "./footing";
import { piecesOfArrivals, piecesOfShared } from "./landed-pieces";
import { isAtForeignBase, sharedOwnCommits } from "./own-commits";
import { findReverts } from "./reverts";
import { OFFLINE, TargetHistory } from "./target-history";
import { undoneBy, type Undone } from "./undone";

/** How much of a branch one commit of its target has. */
export interface Landed {
  /** Where they part: by git, or by the `footing`. Null if their histories are unrelated. */
  fork: string | null;
  footing: Footing | null;
  /** The fork point, or the later state of the branch that was squashed or copied. */
  upTo: string | null;
  /** Landed work that `upTo` does not show, because the branch has merged the target meanwhile. */
  plus: Span[];
  /** The changes that take reverted work out of `upTo`, each with the commit at which that work starts. */
  minus: Undone["minus"];
  /** The commits whose work the target lacks, oldest first. */
  lacking: Lacking[];
  /** How many commits it lacks by git's count. */
  ahead: number;
  /** Set if the target has all of the work without having its commits. */
  how: Equivalence | null;
}

export interface Lacking {
  commit: string;
  isMerge: boolean;
  /** The landed commit that this one has replaced. */
  amends: string | null;
}

const remembered = memo<Landed>();

/** Judges by our own record of integrations, and by the target's commits. Offline. */
export function findLanded(repo: Repository, tip: Tip, target: string): Promise<Landed> {
  return remembered(keyOf(repo, tip, target), () => search(repo, tip, target));
}

/** For fewer, the short cut saves no process. */
const LEAST_TOGETHER = 3;

/** Lets `findLanded` answer at once for the tips whose files their target has not touched. */
export async function prepareLanded(
  repo: Repository,
  tips: readonly BranchTip[],
  copies: ReadonlyMap<string, readonly Ref[]>,
): Promise<void> {
  const offline = { ...repo, git: repo.git.withEnv(OFFLINE) };
  const alone = tips.filter(
    (tip): tip is Tip =>
      !!tip.head && !tip.stands_on?.length && !tip.foundations?.length && !isAtForeignBase(tip),
  );
  const prepare = async (name: string, target: string): Promise<void> => {
    const open = alone.filter(
      (it) => it.target === name && !remembered.has(keyOf(repo, it, target)),
    );
    if (open.length < LEAST_TOGETHER) return;
    // After a failure each is searched alone, which says what is wrong.
    for (const [tip, { fork, ahead }] of await branchesApart(offline, open, target).catch(
      () => [],
    )) {
      void remembered(keyOf(repo, tip, target), () => Promise.resolve(nothingLanded(fork, ahead)));
    }
  };
  for (const [name, refs] of copies) {
    const targets = new Set(refs.map(({ commit }) => commit));
    await Promise.all([...targets].map((target) => prepare(name, target)));
  }
}

function keyOf(repo: Repository, tip: Tip, target: string): string {
  return JSON.stringify([repo.commonDir, identityOf(tip), target]);
}

function nothingLanded(fork: string | null, own: Graph, footing: Footing | null = null): Landed {
  const lacking = asLacking(own.keys(), own);
  return { fork, footing, upTo: fork, plus: [], minus: [], lacking, ahead: own.size, how: null };
}

function asLacking(commits: Iterable<string>, graph: Graph): Lacking[] {
  return [...commits].map((commit) => ({
    commit,
    isMerge: !!graph.get(commit)?.[1],
    amends: null,
  }));
}

async function search(repo: Repository, tip: Tip, target: string): Promise<Landed> {
  const { git } = repo;
  const { head } = tip;
  const reading = readMoves(git, head === target ? null : tip.branch);
  // It is awaited below, unless reading the footing fails first.
  reading.catch(() => undefined);
  const footing = head === target ? null : await readFooting(repo, tip, target, reading);
  const [fork, own, moves] = await Promise.all([
    footing?.fork ?? forkPoint(git, head, [target]),
    footing?.own ??
      (head === target ? new Map<string, string[]>() : readGraph(git, head, [target])),
    reading,
  ]);
  const plain = nothingLanded(fork, own, footing);
  if (fork === null || isAtForeignBase(tip)) return plain;

  const steps = stepsOf({ head, fork }, own, moves);
  // Only a target that has moved on can have reverted what they share.
  const mayBeReverted = fork !== target && (footing?.isInTarget ?? true);
  const absorbed = mayBeReverted ? await absorbedLandings(repo, tip, { own, moves }) : [];
  const shared: Graph = mayBeReverted
    ? await sharedOwnCommits(git, tip, { fork, target, moves, absorbed })
    : new Map();
  const all: Graph = new Map([...shared, ...own]);
  const changes = [...changesOf(all), ...steps.filter((it) => it.amended).map(changeOf)];
  const [left, first] = [steps[0]?.parent ?? fork, changesOf(shared)[0]?.from];
  const since = (first && (await forkPoint(git, first, [left]))) ?? left;
  const history = await TargetHistory.read(repo, { from: since, to: target }, changes);
  if (history.commits.length === 0) return plain;

  const restarts = absorbed.filter(({ to }) => shared.has(to)).map(({ from }) => from);
  // Someone may squash a stacked branch whole, with the work below it.
  const partings = footing && !footing.isInTarget ? footing.mergeBases : [];
  const origins = first ? [...new Set([first, ...restarts])] : partings;
  const context = { git, history, steps, origins, target, footing };
  const arrivals = await findArrivals(context, await ourArrivals(git, tip, context, shared));
  const done = steps.findLastIndex(({ commit }) => arrivals.some(({ work }) => work.to === commit));
  const latest = steps[done]?.commit ?? fork;
  const pieces = [...piecesOfArrivals(arrivals, all, steps), ...piecesOfShared(shared, history)];
  const reverts = await findReverts({ ...context, arrivals, shared, latest }, pieces);
  const { undone, minus } = await undoneBy(
    reverts,
    { git, history, arrivals },
    { head, own, all, since, left },
  );

  const landedUpTo = (done: number, how: Equivalence | null): Landed => {
    const step = steps[done];
    const next = steps.slice(done).find(({ amended }) => !amended);
    const have = ancestorsOf(own, step?.amended ? step.parent : step?.commit);
    const rest = [...all.keys()].filter((it) => undone.has(it) || (own.has(it) && !have.has(it)));
    const amends = ({ commit }: Lacking): string | null =>
      step?.amended && commit === next?.commit && !undone.has(commit) ? step.commit : null;
    return {
      ...plain,
      upTo: step?.fork === fork ? step.commit : fork,
      minus,
      lacking: how ? [] : asLacking(rest, all).map((it) => ({ ...it, amends: amends(it) })),
      how,
    };
  };
  const landed = landedUpTo(done, null);
  for (const { work, landing } of landed.upTo === fork ? arrivals : []) {
    if (own.has(work.to) && !(await contains(git, fork, landing.to))) landed.plus.push(work);
  }
  if (undone.size > 0 || steps.length === 0) return landed;
  // The fork point does not show this work, so it cannot show that the head took it back either.
  for (const work of landed.plus) if (!(await history.isIn(head, work))) return landed;

  const rest = { from: landed.upTo ?? fork, to: head };
  if ((await touchedFiles(git, [rest])).flat().length === 0) {
    if (done >= 0) {
      const isCopied = arrivals.every(({ how }) => how === "rebased");
      return landedUpTo(steps.length - 1, isCopied ? "rebased" : "squashed");
    }
    // Commits that cancel out add nothing to any target, but that does not integrate them. A branch
    // that has merged the target and is left with nothing else is judged by what it was before.
    const last = steps.at(-1);
    const before = last?.isMerge && (await findLanded(repo, { ...tip, head: last.parent }, fork));
    return before && before.how ? landedUpTo(steps.length - 1, before.how) : landed;
  }
  if (!(await history.isIn(target, rest))) return landed;
  // Taking back a parent's work adds nothing to a target that does not have that work yet.
  if (partings[0] && (await history.isIn(partings[0], rest))) return landed;
  const takenBack = await findTakenBack(context, { after: done, target });
  if (takenBack) return landedUpTo(steps.indexOf(takenBack), null);
  return landedUpTo(steps.length - 1, "squashed");
}

/** Our integrations that the target still has. Hooks may have changed the work beyond recognition. */
async function ourArrivals(
  git: Git,
  { landings }: Tip,
  { steps, target, footing }: { steps: readonly Step[]; target: string; footing: Footing | null },
  shared: Graph,
): Promise<Arrival[]> {
  const arrivals: Arrival[] = [];
  for (const { head, from, to } of landings) {
    const step = steps.find(({ commit }) => commit === head);
    if (!step && !shared.has(head)) continue;
    if (!(await resolveCommit(git, to)) || !(await contains(git, target, to))) continue;
    const previous = steps.find(({ commit }) => commit === arrivals.at(-1)?.work.to);
    const goesOn = previous && previous !== step && previous.fork === step?.fork;
    const start = goesOn
      ? previous.commit
      : ((footing && step?.fork) ?? (await forkPoint(git, head, [from])) ?? from);
    const copies = [...(await readGraph(git, to, [from])).keys()];
    const isOne = step?.parent === start;
    const how = copies.length > 1 || isOne ? "rebased" : "squashed";
    arrivals.push({
      work: { from: start, to: head },
      landing: { from, to },
      copies,
      how,
      ours: true,
    });
  }
  return arrivals;
}
