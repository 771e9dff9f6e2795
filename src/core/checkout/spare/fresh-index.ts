import * as fs from "node:fs";
import { devNull } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listRegistrations, readGitLink } from "../../git";
import type { Chore, Repository } from "../../repository";
import { hasErrorCode } from "../../shared";
import { ensureFolder, ifPresent, listIfPresent, samePath, uniqueKey } from "../../system";

// Git cannot trust the times of files written in the same second as the index, so every status
// reads them again. Ours takes no lock and never rewrites the index, so that would never end.

/** About a thousand files. Below that, neither a spare nor a refresh is worth a process. */
const LARGE_INDEX_BYTES = 100_000;
const SLOW_MS = { largeIndex: 100, any: 3000 };
const QUIET = [
  "--no-optional-locks",
  "-c",
  "core.fsmonitor=false",
  "-c",
  `core.hooksPath=${devNull}`,
];

export const refreshFreshIndexes: Chore = {
  name: "refresh-index",
  isDue: (repo) => listIfPresent(markerFolder(repo)).length > 0,
  run: async (repo) => {
    for (const id of listIfPresent(markerFolder(repo))) {
      const registered = listRegistrations(repo.commonDir).find((it) => basename(it.gitDir) === id);
      const marker = join(markerFolder(repo), id);
      // Whoever deletes the marker does the work.
      if (ifPresent(() => fs.unlinkSync(marker)) === null || !registered?.path) continue;
      await refreshIndex(repo, registered.path, registered.gitDir);
    }
  },
};

export function noteFreshIndex(repo: Repository, gitDir: string): void {
  if (!isLarge(join(gitDir, "index"))) return;
  ensureFolder(repo.store.folder);
  ensureFolder(markerFolder(repo));
  fs.writeFileSync(join(markerFolder(repo), basename(gitDir)), "");
}

export function wasSlow(index: string, checkoutMs: number): boolean {
  return checkoutMs >= (isLarge(index) ? SLOW_MS.largeIndex : SLOW_MS.any);
}

/** The same measure, for work that wrote this many files. */
export function wasSlowFor(files: number, ms: number): boolean {
  return ms >= (files >= 1000 ? SLOW_MS.largeIndex : SLOW_MS.any);
}

/** Milliseconds until an index can be written in a later second than this one was. */
export function untilIndexCanSettle(index: string): number {
  // The file system's clock lags a little.
  const settled = Math.floor(fs.statSync(index).mtimeMs / 1000) * 1000 + 1020;
  return Math.min(Math.max(settled - Date.now(), 0), 1020);
}

/** Refreshes a copy: holding `index.lock` all the while would fail the user's own `git add`. */
async function refreshIndex(repo: Repository, path: string, gitDir: string): Promise<void> {
  const index = join(gitDir, "index");
  const copy = join(repo.store.folder, `index.${uniqueKey()}.tmp`);
  try {
    await sleep(untilIndexCanSettle(index));
    if (!samePath(readGitLink(path) ?? "", gitDir)) return;
    const { mtimeMs, mode } = fs.statSync(index);
    const original = fs.readFileSync(index);
    fs.writeFileSync(copy, original, { mode });
    // The copy's time tells git which files it must compare by content.
    fs.utimesSync(copy, Math.floor(mtimeMs / 1000), Math.floor(mtimeMs / 1000));
    await repo.git
      .inCheckout(path)
      .withEnv({ GIT_INDEX_FILE: copy })
      .run([...QUIET, "update-index", "-q", "--unmerged", "--refresh", "--force-write-index"]);
    swapIn(copy, index, original);
  } catch (error) {
    // The worktree was removed meanwhile, or git is at work in it and writes the index anyway.
    if (fs.existsSync(index) && !hasErrorCode(error, "EEXIST", "folder_missing")) throw error;
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

function swapIn(copy: string, index: string, original: Buffer): void {
  const lock = `${index}.lock`;
  fs.writeFileSync(lock, "", { flag: "wx" });
  try {
    if (fs.readFileSync(index).equals(original)) fs.renameSync(copy, index);
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

function isLarge(index: string): boolean {
  return (ifPresent(() => fs.statSync(index).size) ?? 0) >= LARGE_INDEX_BYTES;
}

function markerFolder(repo: Repository): string {
  return join(repo.store.folder, "fresh-indexes");
}
