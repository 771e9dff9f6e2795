import { join } from "node:path";
import { isTrue } from "./config";
import type { Git } from "./runner";

/**
 * With `extensions.worktreeConfig` on, a shared `core.bare` reaches every worktree, and git refuses
 * to work in it. Says otherwise in one worktree's own settings, and leaves the shared ones alone.
 */
export async function declareNotBare(
  git: Git,
  gitDir: string,
  settings: ReadonlyMap<string, string>,
): Promise<void> {
  if (!isTrue(settings.get("extensions.worktreeconfig")) || !isTrue(settings.get("core.bare")))
    return;
  await git.run(["config", "--file", join(gitDir, "config.worktree"), "core.bare", "false"]);
}
