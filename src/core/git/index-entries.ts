import { rawFields, type RawPath } from "../system";
import { Git } from "./runner";

export interface IndexEntry {
  /** Lower case for assume-unchanged; "S" or "s" for skip-worktree. */
  tag: string;
  mode: string;
  id: string;
  path: RawPath;
}

export async function readEntries(git: Git, pathspecs: string[]): Promise<IndexEntry[]> {
  return (await listIndex(git, pathspecs)).map(parseEntry);
}

export async function listIndex(git: Git, pathspecs: string[] = []): Promise<RawPath[]> {
  return rawFields((await git.run(["ls-files", "-z", "-v", "--stage", "--", ...pathspecs])).stdout);
}

export function parseEntry(line: RawPath): IndexEntry {
  const tab = line.indexOf("\t");
  const [tag = "", mode = "", id = ""] = line.slice(0, tab).split(" ");
  return { tag, mode, id, path: line.slice(tab + 1) };
}
