import { commandsToRun, requireTrusted } from "../config";
import { eventOf, recordByKey } from "../model";
import type { Repository } from "../repository";
import { holdWorktree, runCommands, stepFailed, variablesOf, waitForSetup } from "../run";
import { failed, now, refused, t, type Controls } from "../shared";
import type { WorktreeRecord } from "../store";
import { usableWorktree } from "./review";
import { contentOf, digestOf } from "./verification";

export interface Verified {
  name: string;
  /** `none`: no commands are configured. `stale`: they passed, but files changed while they ran. */
  state: "none" | "passed" | "stale";
}

/** Runs the verify commands in the worktree and records the result. A failure throws `verify_failed`. */
export async function verify(
  repo: Repository,
  wanted: string,
  controls: Controls = {},
): Promise<Verified> {
  const worktree = await usableWorktree(repo, wanted);
  const { name, path } = worktree;
  const commands = verifyCommands(repo, [worktree]);
  if (commands.length === 0) return { name, state: "none" };

  await waitForSetup(repo, path, controls);
  const { facts, lease } = await holdWorktree(repo, path, (tx, { record }) => {
    tx.emit("worktree.verify.before", eventOf(record));
    tx.save();
    return { kind: "command", label: "verification" };
  });
  try {
    const [tree, env] = await Promise.all([contentOf(repo, facts), variablesOf(repo, facts)]);
    // A command that was stopped can end with any exit code, and none says anything about the work.
    const unlessStopped = (): Promise<void> =>
      lease.wasStopped()
        ? Promise.reject(failed("cancelled", t('Verifying "{0}" was stopped.', name)))
        : Promise.resolve();
    const list = { commands, cwd: path, env, lease, beforeEach: unlessStopped };
    const failure = await runCommands(repo, list, controls);
    await unlessStopped();
    await repo.store.transact((tx) => {
      const record = recordByKey(tx.ledger, facts.record.key);
      record.verification = { passed: !failure, tree, commands: digestOf(commands), at: now() };
      tx.emit(`worktree.verify.${failure ? "failed" : "after"}`, { ...eventOf(record), tree });
    });
    if (failure) {
      const { command, exitCode } = failure;
      throw stepFailed(
        "verify_failed",
        t('"{0}" failed in "{1}" with exit code {2}.', command, name, exitCode),
        failure,
      );
    }
    const unchanged = (await contentOf(repo, await usableWorktree(repo, path))) === tree;
    return { name, state: unchanged ? "passed" : "stale" };
  } finally {
    lease.release();
  }
}

/** Commands that await approval are neither run nor skipped: the operation is refused. */
export function verifyCommands(
  repo: Repository,
  worktrees: readonly Pick<WorktreeRecord, "name" | "pull_request">[],
): string[] {
  worktrees.forEach(requireTrusted);
  const commands = commandsToRun(repo, "verify");
  if (commands) return commands;
  throw refused("approval_needed", t("The verify commands are not approved yet."), {
    hint: "wtask approve",
  });
}
