import { join } from "node:path";
import { readConfig } from "../config";
import { isSparse, mayHaveHook, parallelCheckout, readGitSettings, type GitSettings } from "../git";
import type { Repository } from "../repository";
import type { Controls } from "../shared";
import type { EmptyWorktree } from "./empty-worktree";
import { STRICT_TIMES } from "./spare/fill";
import { noteFreshIndex, wasSlow } from "./spare/fresh-index";
import { noteSpareNeeded } from "./spare/state";
import { takeSpare } from "./spare/take";

/**
 * Fills a registered, empty worktree with its commit's files, starting from the spare if that
 * gives the same result. Leaves `post-checkout` to the caller.
 * Never call it under the repository's lock.
 */
export async function checkOut(
  repo: Repository,
  worktree: EmptyWorktree,
  { signal }: Controls,
  mainSettings?: GitSettings,
): Promise<void> {
  const git = repo.git.inCheckout(worktree.path);
  const reading =
    mainSettings && !mainSettings.varyByCheckout && !worktree.sparse
      ? Promise.resolve(mainSettings)
      : readGitSettings(repo, git);
  const [settings, spare] = await Promise.all([
    reading,
    readConfig(repo).spare === "never" ? null : takeSpare(repo, worktree, reading),
  ]);

  // The branch must not bring programs of its own for git to run.
  const ownHooks = ["-c", "core.fsmonitor=false", "-c", `core.hooksPath=${settings.hooksPath}`];
  const options = [...parallelCheckout(settings), ...ownHooks, ...(spare ? STRICT_TIMES : [])];
  const run = (...args: string[]): Promise<unknown> =>
    git.run([...options, ...args], { signal, timeoutMs: null });
  if (spare?.exact) {
    // All that `reset --hard` would still do: tell the hook, whose exit code git ignores, and log.
    const hook = "post-index-change";
    if (mayHaveHook(settings, hook)) {
      await run("hook", "run", "--ignore-missing", hook, "--", "1", "0").catch(() => null);
    }
    // This reads the index only to look for conflicts. Unless a hook would notice, it gets none.
    const isWatched = mayHaveHook(settings, "reference-transaction");
    const env = isWatched ? undefined : { GIT_INDEX_FILE: join(worktree.gitDir, "wtask-no-index") };
    await git.run([...options, "reset", "--soft"], { signal, timeoutMs: null, env });
    return;
  }

  const started = performance.now();
  await run("reset", "--hard", "--no-recurse-submodules");
  const checkoutMs = performance.now() - started;

  noteFreshIndex(repo, worktree.gitDir);
  if (!spare && !isSparse(settings) && wasSlow(join(worktree.gitDir, "index"), checkoutMs)) {
    await noteSpareNeeded(repo);
  }
}
