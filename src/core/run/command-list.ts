import { shieldLinkedPackages } from "../checkout";
import type { Repository } from "../repository";
import { failed, t, type Controls, type ErrorCode, type WtaskError } from "../shared";
import type { HeldLease } from "../store";
import { commandEnvironment, describeStep, runProcess } from "../system";
import { prepareForCommand, type Variables } from "./variables";

export interface CommandList {
  commands: readonly string[];
  cwd: string;
  env: Variables;
  /** Is told each command's process, so that it lasts as long as that does. */
  lease?: HeldLease;
  beforeEach?: (command: string) => Promise<void>;
  /** May do a command's work by other steps. One that fails counts as the command failing. */
  perform?: (line: string, environment: Variables, run: RunStep) => Promise<void>;
}

type RunStep = (step: { line: string; cwd?: string; env?: Variables }) => Promise<void>;

class Exited extends Error {
  constructor(readonly exitCode: number) {
    super();
  }
}

export interface CommandFailure {
  /** Fit to store and to show, as is what `beforeEach` gets. */
  command: string;
  exitCode: number;
  /** The end of what it printed. */
  output: string;
}

const KEPT_OUTPUT = 4000;

/** Runs shell commands in order, and returns the first that fails, or null. Cancelling throws. */
export async function runCommands(
  repo: Repository,
  { commands, cwd, env, lease, beforeEach, perform }: CommandList,
  controls: Controls,
): Promise<CommandFailure | null> {
  // Even without a command, git's hooks may follow.
  shieldLinkedPackages(repo, cwd);
  // Commands written for Cursor expect this name.
  const variables = { ROOT_WORKTREE_PATH: repo.primary.checkout?.path ?? repo.commonDir, ...env };
  for (const line of commands) {
    const command = describeStep(line, cwd);
    await beforeEach?.(command);
    controls.onProgress?.(t("Running {0}", command));
    let output = "";
    const changes = prepareForCommand(repo, cwd, variables, line);
    const run: RunStep = async (step) => {
      const { exitCode } = await runProcess({
        command: { shell: step.line },
        cwd: step.cwd ?? cwd,
        env: { ...changes, ...step.env },
        signal: controls.signal,
        mark: lease?.lease.id,
        onSpawn: (pid) => lease?.setChild(pid),
        onOutput: (text) => {
          output = (output + text).slice(-KEPT_OUTPUT);
          controls.onOutput?.(text);
        },
      });
      if (exitCode !== 0) throw new Exited(exitCode);
    };
    try {
      await (perform ? perform(line, commandEnvironment(changes), run) : run({ line }));
    } catch (error) {
      if (error instanceof Exited) return { command, exitCode: error.exitCode, output };
      throw error;
    }
  }
  return null;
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
  code: ErrorCode,
  message: string,
  failure: CommandFailure,
  hint?: string,
): WtaskError {
  const { command, exitCode, output } = failure;
  return failed(code, message, { hint, details: { step: command, exit_code: exitCode, output } });
}
