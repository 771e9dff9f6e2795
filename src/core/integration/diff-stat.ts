import { withScratchStore } from "../git";
import type { Repository } from "../repository";
import { endsOfDiff, listFiles, type ChangedFile } from "./review";

/** The counts are null for a file that is not text. */
export interface CountedFile extends ChangedFile {
  insertions: number | null;
  deletions: number | null;
}

/** What `changedFiles` or, with `other`, `compare` lists, with each file's changed lines. */
export function diffStat(repo: Repository, name: string, other?: string): Promise<CountedFile[]> {
  return withScratchStore(repo, async (scratch) => {
    const ends = await endsOfDiff(repo, scratch, { name, other });
    const options = ["-r", "-z", "--numstat", "--find-renames", "--ignore-submodules=none"];
    const [files, { stdout }] = await Promise.all([
      listFiles(scratch.git, ...ends),
      scratch.git.run(["diff-tree", ...options, ...ends, "--"]),
    ]);
    // A rename has an empty path, then the old and the new one.
    const entries = stdout.toString().matchAll(/(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?([^\0]+)\0/g);
    const counts = new Map([...entries].map(([, plus, minus, path]) => [path, [plus, minus]]));
    return files.map((file) => {
      const [plus, minus] = counts.get(file.path) ?? [];
      return { ...file, insertions: countOf(plus), deletions: countOf(minus) };
    });
  });
}

function countOf(text = "-"): number | null {
  return text === "-" ? null : Number(text);
}
