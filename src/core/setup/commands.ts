import { setTimeout as sleep } from "node:timers/promises";
import { pendingApproval } from "../config/approval";
import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { cancelled, failed, toWtaskError, type WtaskError } from "../shared/errors";
import { runProcess } from "../shared/process";
import { t } from "../shared/text";
import { liveLeases, type HeldLease, type Lease } from "../store/leases";
import type { WorktreeRecord } from "../store/schema";
import { findLive } from "../worktrees/find";
import { eventOf } from "../worktrees/records";
import { surveyWorktrees, type WorktreeFacts } from "../worktrees/survey";
import { variablesOf, type Variables } from "./variables";

export interface CommandList {
  commands: readonly string[];
  cwd: string;
  env: Variables;
  /** Is told each command's process, so that it lasts as long as that does. */
  lease?: HeldLease;
  beforeEach?: (command: string) => Promise<void>;
}

export interface CommandFailure {
  command: string;
  exitCode: number;
  /** The end of what it printed. */
  output: string;
}

const KEPT_OUTPUT = 4000;
export const POLL_MS = 100;

/** Runs shell commands in order, and returns the first that fails, or null. Cancelling throws. */
export async function runCommands(
  repo: Repository,
  { commands, cwd, env, lease, beforeEach }: CommandList,
  controls: Controls,
): Promise<CommandFailure | null> {
  for (const command of commands) {
    await beforeEach?.(command);
    controls.onProgress?.(t("Running {0}", command));
    let output = "";
    const { exitCode } = await runProcess({
      command: { shell: command },
      cwd,
      // Commands written for Cursor expect this name.
      env: { ROOT_WORKTREE_PATH: repo.mainPath ?? repo.commonDir, ...env },
      signal: controls.signal,
      mark: lease?.lease.id,
      onSpawn: (pid) => lease?.setChild(pid),
      onOutput: (text) => {
        output = (output + text).slice(-KEPT_OUTPUT);
        controls.onOutput?.(text);
      },
    });
    if (exitCode !== 0) return { command, exitCode, output };
  }
  return null;
}

/** The commands to run, or null while they or their variables wait for approval. */
export function approvedCommands(
  repo: Repository,
  key: "setup" | "teardown" | "verify",
): string[] | null {
  const commands = readConfig(repo)[key];
  const pending = pendingApproval(repo)?.settings;
  return pending?.[key] || (pending?.env && commands.length > 0) ? null : commands;
}

export function isUntrusted({ pull_request }: Pick<WorktreeRecord, "pull_request">): boolean {
  return pull_request?.trusted === false;
}

/** Returns whether any command ran. A failing one throws `teardown_failed`. */
export async function runTeardown(
  repo: Repository,
  facts: WorktreeFacts,
  controls: Controls,
): Promise<boolean> {
  if (facts.health !== "ok" || isUntrusted(facts.record)) return false;
  const commands = approvedCommands(repo, "teardown");
  if (!commands) repo.warn(t("Teardown was skipped, as its commands are not approved yet."));
  if (!commands?.length) return false;

  const env = await variablesOf(repo, facts);
  const event = eventOf(facts.record);
  repo.store.log("worktree.teardown.before", event);
  try {
    const failure = await runCommands(repo, { commands, cwd: facts.path, env }, controls);
    if (failure) throw teardownFailed(failure);
  } catch (error) {
    repo.store.log("worktree.teardown.failed", { ...event, error: toWtaskError(error).message });
    throw error;
  }
  repo.store.log("worktree.teardown.after", event);
  return true;
}

export function setupFailed(failure: CommandFailure, hint?: string): WtaskError {
  const message = t(
    'The setup step "{0}" failed with exit code {1}.',
    failure.command,
    failure.exitCode,
  );
  return stepFailed("setup_failed", message, failure, hint);
}

export function teardownFailed(failure: CommandFailure): WtaskError {
  const message = t(
    'The teardown step "{0}" failed with exit code {1}.',
    failure.command,
    failure.exitCode,
  );
  return stepFailed("teardown_failed", message, failure);
}

export function stepFailed(
  code: string,
  message: string,
  failure: CommandFailure,
  hint?: string,
): WtaskError {
  const { command, exitCode, output } = failure;
  return failed(code, message, { hint, details: { step: command, exit_code: exitCode, output } });
}

/** Returns once no setup is running in the worktree, in any process. */
export async function waitForSetup(
  repo: Repository,
  name: string,
  controls: Controls = {},
): Promise<void> {
  if (!liveLeases(repo.store).some(({ kind }) => kind === "setup")) return;
  const { path } = findLive(repo, await surveyWorktrees(repo), name);
  if (setupLease(repo, path)) controls.onProgress?.(t("Waiting for setup to finish…"));
  while (setupLease(repo, path)) {
    if (controls.signal?.aborted) throw cancelled();
    await sleep(POLL_MS);
  }
}

export function setupLease(repo: Repository, path: string): Lease | undefined {
  return liveLeases(repo.store).find((lease) => lease.kind === "setup" && lease.path === path);
}
