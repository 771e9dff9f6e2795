import type { Stats } from "node:fs";
import { readConfig } from "../../config";
import type { Repository } from "../../repository";
import {
  isBlob,
  isRepository,
  rawFields,
  statOf,
  toRaw,
  walkFolders,
  type RawPath,
} from "../../system";
import { sortReplaceable, type Sorted } from "../replaceable/sort";
import { declaredMatcher } from "../verdict/well-known";
import type { Entry, Manifest } from "./entry";
import type { ShedFile, ShedList } from "./shed";

/** A file to delete, and how it was when that was decided. */
export interface Doomed {
  path: RawPath;
  stat: Stats;
}

/** The untouched packages and the caches, in the folders that the removal took for disposable. */
export async function findPackages(
  repo: Repository,
  entry: Entry,
  { disposable }: Manifest,
  mayGo: (file: Doomed) => boolean,
): Promise<
  Pick<Sorted, "folders" | "unreadable"> & { doomed: Doomed[]; listed: Omit<ShedList, "files"> }
> {
  const isDeclared = declaredMatcher(readConfig(repo).disposable);
  const checkout = { top: entry.files, gitDir: entry.gitDir, isDeclared };
  const sorted = await sortReplaceable(checkout, disposable);
  const shed = sorted.filter(({ replaceable }) => replaceable.some(mayGo));
  // A package manager's record lies above its packages. It goes first, as it says that all are there.
  const doomed = shed
    .flatMap(({ replaceable }) => replaceable.filter(mayGo))
    .map(({ path, stat }) => ({ path, stat, depth: path.split("/").length }))
    .sort((a, b) => a.depth - b.depth);
  return {
    doomed,
    unreadable: sorted.flatMap(({ unreadable }) => unreadable),
    folders: shed.flatMap(({ folders }) => folders),
    listed: {
      folders: shed.map(({ path }) => path),
      kept: shed.flatMap(({ unexplained }) => unexplained),
    },
  };
}

/** The files that equal a blob. Walks the real folders, so that no link leads out of the entry. */
export async function findCommitted(
  repo: Repository,
  entry: Entry,
  manifest: Manifest,
  mayGo: (file: Doomed) => boolean,
): Promise<{ files: ShedFile[]; doomed: Doomed[] }> {
  const top = toRaw(entry.files);
  const blobs = await readBlobs(repo, entry, manifest);
  const disposable = new Set(manifest.disposable.map((it) => `${top}/${toRaw(it.slice(0, -1))}`));
  const ownCheckouts = new Set(manifest.links.map((it) => `${top}/${toRaw(it.checkout)}`));
  const [files, doomed]: [ShedFile[], Doomed[]] = [[], []];

  // What cannot be read is kept, as any other work is.
  for await (const listing of walkFolders(top, () => undefined)) {
    const { folder } = listing;
    if (
      disposable.has(folder) ||
      (folder !== top && !ownCheckouts.has(folder) && isRepository(listing))
    ) {
      listing.subfolders = [];
      continue;
    }
    for (const { name } of listing.files) {
      const path = `${folder}/${name}`;
      const inside = path.slice(top.length + 1);
      const blob = blobs.get(inside);
      const stat = blob ? statOf(path) : null;
      if (!blob || !stat?.isFile() || stat.nlink > 1 || !mayGo({ path, stat })) continue;
      if (!(await isBlob(path, stat.size, blob).catch(() => false))) continue;
      files.push({ path: inside, blob, mode: stat.mode & 0o7777, mtime_ms: stat.mtimeMs });
      doomed.push({ path, stat });
    }
  }
  return { files, doomed };
}

/** Read through the pin: without it, nothing would keep the blobs. */
async function readBlobs(
  repo: Repository,
  entry: Entry,
  { head, git_dir }: Manifest,
): Promise<Map<RawPath, string>> {
  if (!head || !git_dir) return new Map();
  const args = ["--no-replace-objects", "ls-tree", "-r", "-z", "--full-tree", entry.pin];
  const files = rawFields((await repo.git.run(args)).stdout).filter((it) => it.startsWith("100"));
  return new Map(
    files.map((line) => {
      const tab = line.indexOf("\t");
      return [line.slice(tab + 1), line.slice(line.lastIndexOf(" ", tab) + 1, tab)];
    }),
  );
}
