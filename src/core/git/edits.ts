import { digest } from "../shared";
import type { Git } from "./runner";

/** What changed from one commit to another. */
export interface Span {
  from: string;
  to: string;
}

export function reversed({ from, to }: Span): Span {
  return { from: to, to: from };
}

/** The files that each span touches, in order. With `among`, only of those. */
export async function touchedFiles(
  git: Git,
  spans: readonly Span[],
  among: readonly string[] = [],
): Promise<string[][]> {
  if (spans.length === 0) return [];
  const options = ["--raw", "-z", "--no-renames", "--", ...among];
  const fields = await git.fields(["--literal-pathspecs", ...DIFF_TREE, ...options], {
    input: asInput(spans),
  });
  const touched: string[][] = [];
  for (let index = 0; index < fields.length; index++) {
    if (fields[index]?.startsWith(":")) touched.at(-1)?.push(fields[++index] ?? "");
    else touched.push([]);
  }
  return touched;
}

/**
 * For each span, an id for its edit of each file. Unlike a patch id, it is the same wherever in the
 * file the lines are, and one file's can be found among others. White space counts.
 */
export async function editIds(git: Git, spans: readonly Span[]): Promise<string[][]> {
  const options = ["--patch", "--unified=0", "--full-index", "--find-renames"];
  const ids: string[][] = [];
  // In batches, so that a long history is never in memory at once.
  for (let start = 0; start < spans.length; start += BATCH) {
    const input = asInput(spans.slice(start, start + BATCH));
    const { stdout } = await git.run([...DIFF_TREE, ...options], { input });
    const patches = splitAt(`\n${stdout.toString("latin1")}`, /\n[0-9a-f]{40,}(?=\n)/);
    ids.push(...patches.map((patch) => splitAt(patch, /\ndiff --git /).map(editId)));
  }
  return ids;
}

const BATCH = 100;
const DIFF_TREE = "diff-tree --stdin --always -r --ignore-submodules=none".split(" ");

function editId(patch: string): string {
  const isBinary = patch.includes("\nBinary files ");
  const placing = isBinary ? /^(similarity|$)/ : /^(similarity|index |@@|$)/;
  const lines = patch.split("\n").filter((line) => !placing.test(line));
  // Git may begin a block of repeated lines at any of them.
  return digest(lines.sort().join("\n"));
}

function splitAt(text: string, heading: RegExp): string[] {
  return text.split(heading).slice(1);
}

function asInput(spans: readonly Span[]): string {
  return spans.map(({ from, to }) => `${to} ${from}\n`).join("");
}
