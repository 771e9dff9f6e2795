import type { Git } from "./runner";

/** A commit's change against its parent, or against `from`. */
export interface CommitChange {
  commit: string;
  from?: string;
}

/** The files that each change touches, by commit. An empty change is left out. */
export async function touchedFiles(
  git: Git,
  changes: readonly CommitChange[],
): Promise<Map<string, string[]>> {
  const fields = await git.fields([...DIFF_TREE, "--raw", "-z"], { input: asInput(changes) });
  const touched = new Map<string, string[]>();
  let files: string[] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? "";
    if (field.startsWith(":")) files.push(fields[++index] ?? "");
    else touched.set(field, (files = []));
  }
  return touched;
}

/** Ids that are equal for equal patches, white space included. An empty change has none. */
export async function patchIds(git: Git, changes: readonly CommitChange[]): Promise<string[]> {
  const ids: string[] = [];
  // In batches, so that a long history is never in memory at once.
  for (let start = 0; start < changes.length; start += BATCH) {
    const input = asInput(changes.slice(start, start + BATCH));
    const patches = await git.run([...DIFF_TREE, "--patch", "--full-index"], { input });
    const lines = await git.lines(["patch-id", "--verbatim"], { input: patches.stdout });
    ids.push(...lines.map((line) => line.slice(0, line.indexOf(" "))));
  }
  return ids;
}

const BATCH = 200;
const DIFF_TREE = "diff-tree --stdin -r --root --no-renames --ignore-submodules=none".split(" ");

function asInput(changes: readonly CommitChange[]): string {
  return changes.map(({ commit, from }) => (from ? `${commit} ${from}\n` : `${commit}\n`)).join("");
}
