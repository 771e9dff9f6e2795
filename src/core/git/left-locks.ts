import { lstatSync, rmSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { failed, t } from "../shared";
import { canonical, exists, ifPresent, isInside, listIfPresent } from "../system";
import { listRunningGits } from "./running-gits";
import { listRegistrations } from "./worktree-links";

// A git that is killed leaves its lock files, and they do not say whose they are. So the caller
// names only those that our own interrupted git would have taken, and each is deleted only once
// no running git can be its holder.

/** A tool that is not git, or is out of sight in a container, holds a ref's lock for far less. */
const SETTLE_MS = 1000;
/** How long a git that may be the holder gets to finish. */
const PATIENCE_MS = 5000;
const CLOCK_TOLERANCE_MS = 2000;

/** What git locks to change these refs. Deleting one also rewrites `packed-refs`. */
export function refLocks(commonDir: string, ...refs: string[]): string[] {
  const names = [...refs.map((ref) => `${ref}.lock`), "packed-refs.lock", "packed-refs.new"];
  return [...names.map((name) => join(commonDir, name)), ...locksIn(join(commonDir, "reftable"))];
}

/** What git locks to change one checkout's own refs, such as HEAD. */
export function headLocks(gitDir: string): string[] {
  const names = ["HEAD", "ORIG_HEAD", "AUTO_MERGE"].map((name) => join(gitDir, `${name}.lock`));
  return [...names, ...locksIn(join(gitDir, "reftable"))];
}

/** Every lock of a linked worktree's own. */
export function recordLocks(gitDir: string): string[] {
  const own = ["", "info", "logs", "reftable"].flatMap((folder) => locksIn(join(gitDir, folder)));
  return [...own, ...submoduleLocks(gitDir)];
}

/** What git locks to note a new place in the settings of a worktree's submodules. */
export function submoduleLocks(gitDir: string): string[] {
  const below = (folder: string): string[] =>
    listIfPresent(folder).flatMap((name) => {
      const inner = join(folder, name);
      // A submodule's name can have slashes.
      if (!exists(join(inner, "HEAD"))) return below(inner);
      const own = locksIn(inner).filter((lock) => basename(lock).startsWith("config"));
      return [...own, ...submoduleLocks(inner)];
    });
  return below(join(gitDir, "modules"));
}

/** Git's locks are files. A folder of such a name is another tool's. */
export function locksIn(folder: string): string[] {
  return listIfPresent(folder)
    .map((name) => join(folder, name))
    .filter((path) => path.endsWith(".lock") && statsOf(path)?.isFile());
}

/** Deletes those of the locks that nobody holds. Throws if a running git may hold one. */
export async function clearLeftLocks(
  repo: { commonDir: string; mainPath: string | null },
  paths: readonly string[],
): Promise<void> {
  let locks = [...new Set(paths)].flatMap((path) => {
    const stats = statsOf(path);
    return stats ? [{ path, stats }] : [];
  });
  if (locks.length === 0) return;
  const checkouts = listRegistrations(repo.commonDir).flatMap(({ path }) =>
    path ? canonical(path) : [],
  );
  const folders = [repo.commonDir, repo.mainPath ?? repo.commonDir, ...checkouts];
  const deadline = Date.now() + PATIENCE_MS;
  await sleep(SETTLE_MS);
  for (;;) {
    const gits = (await listRunningGits()).filter(
      ({ place }) => place === null || folders.some((folder) => isInside(folder, place)),
    );
    // Looked at after the processes: a holder that has ended by then has also let go.
    locks = locks.filter(({ path, stats }) => isSameFile(stats, statsOf(path)));
    const held = locks.find(({ stats }) =>
      gits.some(({ startedAt }) => startedAt < stats.mtimeMs + CLOCK_TOLERANCE_MS),
    );
    if (!held) break;
    if (Date.now() > deadline) throw failed("git_lock_left", explainLock(held.path));
    await sleep(100);
  }
  for (const { path } of locks) rmSync(path, { force: true });
}

export function explainLock(path: string): string {
  return t("Git has left the lock {0}. If no git command is running, delete it.", path);
}

export function statsOf(path: string): Stats | null {
  return ifPresent(() => lstatSync(path));
}

function isSameFile(before: Stats, now: Stats | null): boolean {
  return before.ino === now?.ino && before.ctimeMs === now.ctimeMs;
}
