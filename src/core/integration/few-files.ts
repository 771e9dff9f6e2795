import {
  gitDirOf,
  isReplaceable,
  skipsNoFiles,
  type Git,
  type GitSettings,
  type TreeChange,
} from "../git";
import { foldersOf, isBlob, statOf, toRaw, type RawPath } from "../system";

/** Beyond that, reading each takes longer than a status of the whole checkout. */
const MAX_FILES = 50;

/**
 * Whether the changes are a few ordinary files that nobody has edited, in a checkout with nothing
 * staged. It reads no other file. False only means that a status has to tell.
 */
export async function areFewAndUnedited(
  git: Git,
  changes: readonly TreeChange[],
  settings: GitSettings,
): Promise<boolean> {
  if (changes.length > MAX_FILES || !changes.every(isReplaceable)) return false;
  if (!skipsNoFiles(gitDirOf(git.cwd), settings)) return false;
  const present = changes.filter(({ status }) => status !== "added");
  const rawOf = (path: string): RawPath => toRaw(`${git.cwd}/${path}`);
  const folders = new Set(present.flatMap(({ path }) => foldersOf(path)));
  // Git would write through a link that has taken a folder's place.
  if (![...folders].every((it) => statOf(rawOf(it))?.isDirectory())) return false;
  for (const { path, before } of present) {
    const file = rawOf(path);
    const stat = statOf(file);
    if (!stat?.isFile() || ((stat.mode & 0o100) !== 0) !== (before.mode === "100755")) return false;
    if (!(await isBlob(file, stat.size, before.id))) return false;
  }
  const staged = ["diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"];
  return (await git.run(staged, { expect: [0, 1] })).exitCode === 0;
}
