import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { mayHaveHook, type Git, type GitSettings } from "../git";
import type { Repository } from "../repository";
import { hasErrorCode, t, toWtaskError, type Controls } from "../shared";
import { slashed } from "../system";
import { shieldLinkedPackages } from "./linked-packages";

const HOOK = "post-checkout";
/**
 * `git hook run` leaves GIT_DIR set, and then the hook's git answers for this worktree in every
 * folder. An alias runs in git's own shell too, on Windows as well, and can unset it.
 */
const RUN = ["-c", `alias.${HOOK}=!unset GIT_DIR GIT_WORK_TREE; exec >&2`, HOOK];

/** Runs `post-checkout` as `git worktree add` would. The worktree is fine even if the hook fails. */
export async function runCheckoutHook(
  repo: Repository,
  { path, commit }: { path: string; commit: string },
  settings: GitSettings,
  { signal, onOutput }: Controls,
): Promise<void> {
  if (!mayHaveHook(settings, HOOK)) return;
  const warn = (error: unknown): void => {
    if (hasErrorCode(error, "cancelled")) return;
    repo.warn(t("The post-checkout hook failed: {0}", toWtaskError(error).message));
  };
  try {
    // Git takes a relative hooks folder from the checkout that asked, not from the new one.
    const file = join(settings.hooksPath, HOOK);
    const hooks = await configuredHooks(repo.git, settings);
    if (isProgram(file)) hooks.push([slashed(file)]);
    if (hooks.length > 0) shieldLinkedPackages(repo, path);
    for (const hook of hooks) {
      const args = [...RUN, ...hook, "0".repeat(commit.length), commit, "1"];
      const options = { signal, timeoutMs: null, onStderr: onOutput };
      await repo.git.inCheckout(path).run(args, options).catch(warn);
    }
  } catch (error) {
    warn(error);
  }
}

/** A git that cannot list them does not run them either. */
async function configuredHooks(git: Git, { values }: GitSettings): Promise<string[][]> {
  if (![...values.keys()].some((key) => key.startsWith("hook."))) return [];
  const names = await git.fields(["hook", "list", "-z", HOOK], { expect: [0, 1, 129] });
  return names.flatMap((name) => {
    const command = values.get(`hook.${name}.command`);
    return command ? [["sh", "-c", `${command} "$@"`, command]] : [];
  });
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
