import { Git, touchedFiles, type Span } from "../git";
import type { Repository } from "../repository";
import {
  ancestorsOf,
  changesOf,
  readGraph,
  type Graph,
  type Move,
  type Tip,
} from "./branch-history";
import { continuesItsBase } from "./own-commits";

/** How a branch joins a target that has touched none of its work. */
export interface Apart {
  /** Their only fork point. The head itself if the branch has no commits, the target if it has all of that. */
  fork: string;
  /** The commits that the target lacks. */
  ahead: Graph;
}

/** After any other move, a commit that the target has may be the branch's own. */
const FOLLOWS = /^(branch: Created|reset:)|: fast-forward$/i;

/**
 * A short cut for many branches, with the same few processes for any number. For those that it
 * returns, `unlandedWork` would find nothing, and no file needs merging. Of the others it says nothing.
 */
export async function branchesApart<T extends Tip>(
  repo: Repository,
  tips: readonly T[],
  target: string,
): Promise<Map<T, Apart>> {
  const { git } = repo;
  const plain = tips.filter((it) => it.branch && it.landings.length === 0 && !continuesItsBase(it));
  const bases = [...new Set(plain.flatMap(({ base }) => base?.commit ?? []))];
  const found = new Map<T, Apart>();
  if (bases.length === 0) return found;
  const [oldest, moves] = await Promise.all([
    // A base may have been collected, or be unrelated.
    git.text(["merge-base", "--octopus", target, ...bases], { expect: [0, 1, 128] }),
    readAllMoves(
      git,
      plain.flatMap(({ branch }) => branch ?? []),
    ),
  ]);
  const states = new Set([...moves.values()].flat().map(({ commit }) => commit));
  if (!oldest || states.size > MAX_STATES) return found;
  const graph = await readGraph(git, target, [oldest], ...states);
  const ofTarget = ancestorsOf(graph, target);
  const isOwn = (commit: string): boolean => graph.has(commit) && !ofTarget.has(commit);
  const mainline: string[] = [];
  for (let at: string | undefined = target; at; at = graph.get(at)?.[0]) mainline.push(at);

  const candidates = plain.flatMap((tip) => {
    const story = moves.get(tip.branch ?? "") ?? [];
    const start = tip.base?.commit ?? "";
    const all = ancestorsOf(graph, tip.head);
    const reached = new Set([tip.head, ...[...all].flatMap((it) => graph.get(it) ?? [])]);
    const fork = mainline.find((it) => reached.has(it)) ?? "";
    const isPlain =
      story.at(-1)?.action.startsWith("branch: Created") &&
      story[0]?.commit === tip.head &&
      story.every(({ action, commit }) => FOLLOWS.test(action) || isOwn(commit)) &&
      mainline.includes(start) &&
      reached.has(start) &&
      [...all].filter((it) => ofTarget.has(it)).length === ancestorsOf(graph, fork).size;
    if (!isPlain) return [];
    // What was amended or rebased away may have landed too.
    const past = new Set(story.flatMap(({ commit }) => [...ancestorsOf(graph, commit)]));
    const own = new Map([...graph].filter(([it]) => past.has(it) && isOwn(it)));
    // A merge commit's own edits show against the fork point.
    const work: Span[] = [...changesOf(own), { from: fork, to: tip.head }];
    const ahead = new Map([...own].filter(([it]) => all.has(it)));
    return [{ tip, fork, ahead, work, known: ancestorsOf(graph, start) }];
  });

  const news = [...graph].flatMap(([to, [from]]) => (from && ofTarget.has(to) ? { from, to } : []));
  const works = candidates.flatMap(({ work }) => work);
  const files = works.length > 0 && (await filesToCompare(git, works, news));
  if (!files) return found;
  const filesOf = new Map([...works, ...news].map((span, index) => [span, files[index] ?? []]));
  for (const { tip, fork, ahead, work, known } of candidates) {
    const mine = new Set(work.flatMap((span) => filesOf.get(span) ?? []));
    const meets = (span: Span): boolean =>
      !known.has(span.to) && !!filesOf.get(span)?.some((it) => mine.has(it));
    if (!news.some(meets)) found.set(tip, { fork, ahead });
  }
  return found;
}

/** They must fit on a command line. */
const MAX_STATES = 700;
const MAX_PATH_CHARACTERS = 8000;
/** Beyond that, reading all that they touch is no short cut. */
const MAX_NEW_COMMITS = 2000;

/** What each of the works touches, then each of the news. Null if that is too much to read. */
async function filesToCompare(git: Git, works: Span[], news: Span[]): Promise<string[][] | null> {
  if (news.length <= MAX_NEW_COMMITS) return touchedFiles(git, [...works, ...news]);
  const own = await touchedFiles(git, works);
  const paths = [...new Set(own.flat())];
  const text = paths.join(" ");
  // A name that is no UTF-8 cannot be handed back to git.
  if (text.length > MAX_PATH_CHARACTERS || text.includes("\ufffd")) return null;
  return [...own, ...(paths.length > 0 ? await touchedFiles(git, news, paths) : [])];
}

/** Each branch's reflog, newest first. */
async function readAllMoves(git: Git, branches: readonly string[]): Promise<Map<string, Move[]>> {
  const format = [
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%gD %H %gs",
    "--ignore-missing",
  ];
  const input = branches.map((branch) => `refs/heads/${branch}\n`).join("");
  const moves = new Map<string, Move[]>();
  for (const line of await git.lines(["log", ...format, "--stdin", "--"], { input })) {
    const [, branch = "", commit = "", action = ""] =
      /^refs\/heads\/(\S+)@\{.*?\} (\w+) (.*)$/.exec(line) ?? [];
    moves.set(branch, [...(moves.get(branch) ?? []), { commit, action }]);
  }
  return moves;
}
