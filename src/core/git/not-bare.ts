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
  // Where it is already in the repository's own `config.worktree`, it reaches no other.
  const shared = ["config", "--local", "--type=bool", "--get", "core.bare"];
  if ((await git.text(shared, { expect: [0, 1] })) !== "true") return;
  await git.run(["config", "--file", join(gitDir, "config.worktree"), "core.bare", "false"]);
}
