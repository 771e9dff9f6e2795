import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { exists, ifPresent, readTextIfPresent, writeAtomically } from "../system";

const REASON = "wtask is moving it";
const HIDDEN_LINK = "wtask-gitdir";

/** While a worktree's folder is away, `git worktree prune` would delete its record, index and all. */
export function shieldRecord(gitDir: string): void {
  const lock = join(gitDir, "locked");
  if (exists(gitDir) && !exists(lock)) writeAtomically(lock, REASON, { mode: 0o666, flush: false });
}

/**
 * Git passes over a record without `gitdir`, but dies if one vanishes while it reads it. Hiding a
 * shielded record before it goes leaves only the gits that are reading it at that moment.
 */
export function hideRecord(gitDir: string): void {
  ifPresent(() => renameSync(join(gitDir, "gitdir"), join(gitDir, HIDDEN_LINK)));
}

/** Undoes both, wherever the record is by now. A lock of the user's stays. */
export function releaseRecord(gitDir: string): void {
  const [hidden, link] = [join(gitDir, HIDDEN_LINK), join(gitDir, "gitdir")];
  // A link that was written since is the true one. With the older, git would prune the record.
  if (exists(link)) rmSync(hidden, { force: true });
  else if (exists(hidden)) renameSync(hidden, link);
  const lock = join(gitDir, "locked");
  if (readTextIfPresent(lock) === REASON) rmSync(lock);
}
