import type { Git, Span } from "../git";
import type { Base, WorktreeRecord } from "../store";

/** A `Worktree` has these fields. */
export interface BranchTip
  extends
    Pick<WorktreeRecord, "landings">,
    Partial<Pick<WorktreeRecord, "stands_on" | "foundations">> {
  head: string | null;
  branch: string | null;
  base: Base | null;
  target: string | null;
}

export type Tip = BranchTip & { head: string };

/** All that an answer about the tip depends on, for remembering it. */
export function identityOf(tip: BranchTip): unknown[] {
  const { head, branch, base, landings, stands_on, foundations } = tip;
  return [head, branch, base, landings, stands_on, foundations];
}

/** The same branch, with the work that it stands on taken for its own. */
export function unstacked<T extends BranchTip>(tip: T): T {
  return { ...tip, stands_on: [], foundations: [] };
}

/** Commits with their parents, oldest first. */
export type Graph = ReadonlyMap<string, string[]>;

/** A state that the branch has been in. */
export interface Step {
  commit: string;
  parent: string;
  /** The newest commit of the target that it has. */
  fork: string;
  isMerge: boolean;
  /** It is no longer in the branch, because the next step amends it. */
  amended: boolean;
}

export interface Move {
  commit: string;
  /** Such as `commit (amend): Fix it`. */
  action: string;
}

/** The branch's reflog, newest first. */
export async function readMoves(git: Git, branch: string | null): Promise<Move[]> {
  if (branch === null) return [];
  const format = ["--walk-reflogs", "--no-show-signature", "--format=%H %gs", "--ignore-missing"];
  return (await git.lines(["log", ...format, `refs/heads/${branch}`, "--"])).map((line) => {
    const [commit = "", ...words] = line.split(" ");
    return { commit, action: words.join(" ") };
  });
}

/** Newest first. */
export function rebasesIn(
  moves: readonly Move[],
): { before: string | undefined; after: string; onto: string }[] {
  return moves.flatMap(({ commit, action }, index) => {
    const onto = /\(finish\): \S+ onto (\w+)$/.exec(action)?.[1];
    return onto ? [{ before: moves[index + 1]?.commit, after: commit, onto }] : [];
  });
}

/** The parents of each commit that `tip` has and the others lack, oldest first. */
export async function readGraph(
  git: Git,
  tip: string,
  others: readonly string[],
  ...options: string[]
): Promise<Map<string, string[]>> {
  const order = ["--parents", "--topo-order", "--reverse", "--ignore-missing", ...options];
  const lines = await git.lines(["rev-list", ...order, tip, "--not", ...others, "--"]);
  return new Map(lines.map((line) => line.split(" ")).map(([id = "", ...rest]) => [id, rest]));
}

/** The way from the target to the head along first parents, oldest first. */
export function stepsOf(
  { head, fork }: { head: string; fork: string },
  own: Graph,
  moves: readonly Move[],
): Step[] {
  const line: string[] = [];
  for (let at = head; own.get(at)?.length; at = own.get(at)?.[0] ?? "") line.unshift(at);
  const steps: Step[] = [];
  for (const commit of line) {
    const [parent = "", ...merged] = own.get(commit) ?? [];
    const before = steps.at(-1)?.fork ?? parent;
    const step = { parent, fork: merged.find((it) => !own.has(it)) ?? before };
    const isMerge = merged.length > 0;
    for (const old of isMerge ? [] : amendedBy(commit, moves)) {
      steps.push({ ...step, commit: old, isMerge, amended: true });
    }
    steps.push({ ...step, commit, isMerge, amended: false });
  }
  // The target may have come in through another branch, which only git's own fork point shows.
  const lastMerge = steps.findLastIndex(({ isMerge }) => isMerge);
  return steps.map((step, index) => (index >= lastMerge ? { ...step, fork } : step));
}

/** Oldest first. */
function amendedBy(commit: string, moves: readonly Move[]): string[] {
  const versions: string[] = [];
  let index = moves.findLastIndex((move) => move.commit === commit);
  while (moves[index]?.action.startsWith("commit (amend)")) {
    const earlier = moves[++index];
    if (earlier) versions.unshift(earlier.commit);
  }
  return versions;
}

/** The change that each commit makes. Merges make none of their own. */
export function changesOf(graph: Graph): Span[] {
  return [...graph].flatMap(([to, [from, merged]]) => (from && !merged ? [{ from, to }] : []));
}

export function changeOf({ parent, commit }: Step): Span {
  return { from: parent, to: commit };
}

/** The commit and its ancestors, as far as the graph has them. */
export function ancestorsOf(graph: Graph, commit: string | undefined): Set<string> {
  const found = new Set(commit && graph.has(commit) ? [commit] : []);
  for (const next of found) {
    for (const parent of graph.get(next) ?? []) if (graph.has(parent)) found.add(parent);
  }
  return found;
}
