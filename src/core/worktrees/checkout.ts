import { join } from "node:path";
import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { now } from "../shared/time";
import { readCheckoutSettings } from "../spare/conditions";
import { noteFreshIndex, wasSlow } from "../spare/fresh-index";
import { changeSpareState } from "../spare/state";
import { takeSpare } from "../spare/take";

export interface EmptyWorktree {
  path: string;
  gitDir: string;
  commit: string;
  /** Sparse patterns are already in place. */
  sparse: boolean;
}

/**
 * Fills a registered, empty worktree with its commit's files, starting from the spare if that
 * gives the same result. Leaves `post-checkout` to the caller. Never call it under the repository's lock.
 */
export async function checkOut(
  repo: Repository,
  worktree: EmptyWorktree,
  { signal }: Controls,
): Promise<void> {
  const git = repo.git.inCheckout(worktree.path);
  const reading = readCheckoutSettings(repo, git);
  const [settings, tookSpare] = await Promise.all([
    reading,
    readConfig(repo).spare !== "never" && takeSpare(repo, worktree, reading),
  ]);

  const started = performance.now();
  // A spare's file that was touched in any way must be written again.
  const strict = tookSpare ? ["-c", "core.trustCtime=true", "-c", "core.checkStat=default"] : [];
  const options = [...settings.parallel, ...settings.ownHooks, ...strict];
  await git.run([...options, "reset", "--hard", "--no-recurse-submodules"], {
    signal,
    timeoutMs: null,
  });
  const checkoutMs = performance.now() - started;

  noteFreshIndex(repo, worktree.gitDir);
  if (!tookSpare && !settings.sparse && wasSlow(join(worktree.gitDir, "index"), checkoutMs)) {
    await changeSpareState(repo, (state) => (state.needed_at = now()));
  }
}
