import { join } from "node:path";
import {
  haveSameContent,
  inScratchFolder,
  isBlob,
  nulTerminated,
  parentOf,
  rawFields,
  statOf,
  toRaw,
  type RawPath,
} from "../system";
import { readGitConfig } from "./config";
import { readEntries, type IndexEntry } from "./index-entries";
import type { Git } from "./runner";

/** Edits under assume-unchanged, skip-worktree or core.ignoreStat. An absent sparse file is none. */
export async function findFlaggedEdits(git: Git, flagged: IndexEntry[]): Promise<RawPath[]> {
  const top = toRaw(git.cwd);
  const hasFolder = new Map<RawPath, boolean>();
  const suspects = flagged.filter(({ tag, path }) => {
    if (tag.toUpperCase() !== "S") return true;
    const folder = parentOf(path);
    if (!hasFolder.has(folder)) hasFolder.set(folder, statOf(`${top}/${folder}`) !== null);
    return hasFolder.get(folder) && statOf(`${top}/${path}`) !== null;
  });
  if (suspects.length === 0) return [];

  // In an index of their own, without flags or times, git has to compare their content.
  return inScratchFolder(async (scratch) => {
    const unflagged = git.withEnv({ GIT_INDEX_FILE: join(scratch, "index") });
    const plain = ["splitIndex", "ignoreStat", "sparseCheckout", "fsmonitor"]
      .map((key) => `core.${key}=false`)
      .concat(`core.hooksPath=${scratch}`)
      .flatMap((setting) => ["-c", setting]);
    const input = nulTerminated(suspects.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
    await unflagged.run([...plain, "update-index", "-z", "--index-info"], { input });
    return rawFields((await unflagged.run([...plain, "ls-files", "-z", "--modified"])).stdout);
  });
}

/** Files that a checkout would not give back, as a clean filter drops part of them. */
export async function findFilteredEdits(git: Git): Promise<RawPath[]> {
  const filters = [...(await readGitConfig(git, "^filter\\.")).keys()]
    .map((key) => /^filter\.([\w.-]+)\.(?:clean|process)$/.exec(key)?.[1])
    // Git LFS keeps every byte.
    .filter((name) => name !== undefined && name !== "lfs");
  if (filters.length === 0) return [];

  const top = toRaw(git.cwd);
  const pathspecs = [...new Set(filters)].map((name) => `:(attr:filter=${String(name)})`);
  const suspects: RawPath[] = [];
  for (const { tag, id, path } of await readEntries(git, pathspecs)) {
    const stat = statOf(`${top}/${path}`);
    if (tag === "M" || !stat?.isFile()) continue;
    if (!(await isBlob(`${top}/${path}`, stat.size, id))) suspects.push(path);
  }
  if (suspects.length === 0) return [];

  return inScratchFolder(async (scratch) => {
    const options = ["-z", "--stdin", "--ignore-skip-worktree-bits", `--prefix=${scratch}/`];
    await git.run(["checkout-index", ...options], { input: nulTerminated(suspects) });
    const edited: RawPath[] = [];
    for (const path of suspects) {
      if (!(await haveSameContent(`${top}/${path}`, `${toRaw(scratch)}/${path}`)))
        edited.push(path);
    }
    return edited;
  });
}
