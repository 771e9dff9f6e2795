import { contains, forkPoint, independentCommits, type Git, type Span } from "../git";
import type { Repository } from "../repository";
import {
  ancestorsOf,
  readGraph,
  readMoves,
  type Graph,
  type Move,
  type Tip,
} from "./branch-history";
import { commitsMadeIn } from "./own-commits";

/** What a stacked branch's own work sits on, where git would count from elsewhere. */
export interface Footing {
  /** The commit that takes the place of git's fork point. */
  fork: string;
  /** Whether the target has that commit. */
  isInTarget: boolean;
  /** What was merged in by hand, and is not in `fork`. */
  joined: Span[];
  /** The commits that git itself would merge from. */
  mergeBases: string[];
  /** The branch's own commits that the target lacks. */
  own: Map<string, string[]>;
}

/** Null if the branch has nothing of another worktree that git would take for its own. */
export async function readFooting(
  repo: Repository,
  tip: Tip,
  target: string,
  moves?: Promise<Move[]>,
): Promise<Footing | null> {
  const { git } = repo;
  const { head, foundations = [], stands_on = [] } = tip;
  if (foundations.length + stands_on.length === 0) return null;
  const [above, mergeBases] = await Promise.all([
    readGraph(git, head, [target]),
    git.lines(["merge-base", "--all", head, target], { expect: [0, 1] }),
  ]);
  const held = await heldBy(git, head, foundations, above);
  const rest = without(above, held);
  const own = without(rest, await takenByHand(repo, tip, rest, moves));
  if (own.size === above.size && mergeBases.length < 2) return null;

  const below = own.has(head) ? [...own.values()].flat().filter((it) => !own.has(it)) : [head];
  const [current, tops] = await Promise.all([
    independentCommits(git, held),
    independentCommits(git, [...held, ...below]),
  ]);
  // Each foundation replaces those before it, even where both stay in the history.
  const foundation = held.findLast((it) => current.includes(it));
  const others = tops.filter((it) => !held.includes(it));
  let fork = foundation ?? others[0];
  if (fork === undefined) return null;
  for (const other of others) if (await contains(git, other, fork)) fork = other;

  const joined: Span[] = [];
  for (const to of others.filter((it) => it !== fork)) {
    joined.push({ from: (await forkPoint(git, to, [fork])) ?? fork, to });
  }
  return { fork, isInTarget: !above.has(fork), joined, mergeBases, own };
}

/** Those of the commits that the head contains, in order. Git may have collected the others. */
export async function heldBy(
  git: Git,
  head: string,
  commits: readonly string[],
  known: Graph = new Map(),
): Promise<string[]> {
  const open = commits.filter((it) => !known.has(it));
  if (open.length === 0) return [...commits];
  const [present, lacked] = await Promise.all([
    git.lines(["rev-list", "--no-walk", "--ignore-missing", ...open, "--"]),
    git.lines(["rev-list", "--ignore-missing", ...open, "--not", head, "--"]),
  ]);
  return commits.filter((it) => known.has(it) || (present.includes(it) && !lacked.includes(it)));
}

function without(graph: Graph, tips: readonly string[]): Map<string, string[]> {
  const gone = new Set(tips.flatMap((tip) => [...ancestorsOf(graph, tip)]));
  return new Map([...graph].filter(([commit]) => !gone.has(commit)));
}

/** The states of its parents that the branch was merged with, or rebased onto, by plain git. */
async function takenByHand(
  repo: Repository,
  tip: Tip,
  graph: Graph,
  moves?: Promise<Move[]>,
): Promise<string[]> {
  const keys = (tip.stands_on ?? []).flatMap(({ key, detached }) => (detached ? [] : key));
  if (graph.size === 0 || keys.length === 0) return [];
  const made = commitsMadeIn(await (moves ?? readMoves(repo.git, tip.branch)));
  if ([...graph.keys()].every((it) => made.has(it))) return [];
  const parents = repo.store.ledgerFile
    .read()
    .ledger.worktrees.filter(({ key }) => keys.includes(key));
  const states = await Promise.all(
    parents.map(async ({ branch, head, landings }) => [
      ...(await readMoves(repo.git, branch)).map(({ commit }) => commit),
      ...landings.map((it) => it.head),
      ...(head ? [head] : []),
    ]),
  );
  // A parent that took this branch's commits does not make them its own.
  return states
    .flat()
    .filter((it) => graph.has(it) && ![...ancestorsOf(graph, it)].some((one) => made.has(one)));
}
