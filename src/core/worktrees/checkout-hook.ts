import { dirname } from "node:path";
import { gitPath } from "../git/rev-parse";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { hasErrorCode, toWtaskError } from "../shared/errors";
import { t } from "../shared/text";

/** Runs `post-checkout` as `git worktree add` would. The worktree is fine even if the hook fails. */
export async function runCheckoutHook(
  repo: Repository,
  { path, commit }: { path: string; commit: string },
  { signal, onOutput }: Controls,
): Promise<void> {
  // Git takes a relative hooks folder from the checkout that asked, not from the new one.
  const hooks = dirname(await gitPath(repo.git, "hooks/post-checkout"));
  const hook = ["post-checkout", "--", "0".repeat(commit.length), commit, "1"];
  try {
    await repo.git
      .inCheckout(path)
      .run(["-c", `core.hooksPath=${hooks}`, "hook", "run", "--ignore-missing", ...hook], {
        signal,
        timeoutMs: null,
        onStderr: onOutput,
      });
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) return;
    repo.warn(t("The post-checkout hook failed: {0}", toWtaskError(error).message));
  }
}
