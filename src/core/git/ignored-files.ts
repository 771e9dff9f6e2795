import type { Git } from "./runner";

const LIST = [
  "--literal-pathspecs",
  "ls-files",
  "-z",
  "--others",
  "--ignored",
  "--exclude-standard",
];

/** Everything that git ignores. A wholly ignored folder is one entry, which ends in a slash. */
export async function listIgnoredEntries(git: Git, signal?: AbortSignal): Promise<string[]> {
  const entries = await git.fields([...LIST, "--directory"], { signal });
  // Git also lists the content of a folder that merely holds nothing but ignored files.
  let folder: string | undefined;
  return entries.sort().filter((entry) => {
    if (folder !== undefined && entry.startsWith(folder)) return false;
    folder = entry.endsWith("/") ? entry : undefined;
    return true;
  });
}

/** Each ignored file at or below these paths. */
export async function listIgnoredFilesAt(git: Git, paths: readonly string[]): Promise<string[]> {
  return paths.length === 0 ? [] : git.fields([...LIST, "--", ...paths]);
}

/** Those of the paths that the ignore rules do not match. */
export async function withoutIgnored(git: Git, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // "./" keeps a leading colon from being read as pathspec magic.
  const input = paths.map((path) => `./${path}\0`).join("");
  const ignored = new Set(
    await git.fields(["check-ignore", "--no-index", "-z", "--stdin"], { input, expect: [0, 1] }),
  );
  return paths.filter((path) => !ignored.has(`./${path}`));
}
