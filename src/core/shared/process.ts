import { spawn as spawnDirectly, type ChildProcess, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import spawn from "cross-spawn";
import { commandEnvironment } from "./environment";
import { cancelled, failed, hasErrorCode, toWtaskError, type WtaskError } from "./errors";
import { exists, uniqueKey } from "./files";
import { endTree, markedEnvironment } from "./process-tree";
import { findProgram } from "./programs";
import { t } from "./text";

/** A program with its arguments, which no shell reads, or a line for the platform's shell. */
export type CommandLine = readonly string[] | { shell: string };

export interface ProcessOptions {
  command: CommandLine;
  cwd: string;
  /** Added to the user's environment. */
  env?: Record<string, string>;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Standard output and standard error, as they come. */
  onOutput?: (text: string) => void;
  onSpawn?: (pid: number) => void;
  /** Gives the command our own input, output and terminal. Otherwise its input is empty. */
  attached?: boolean;
  /** Sends an attached command's output to standard error, as ours carries a result. */
  outputAsError?: boolean;
  /** Lets `endTree` find the command's orphans from another process. */
  mark?: string;
}

export interface ProcessResult {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  exitCode: number;
  timedOut: boolean;
}

const WINDOWS = process.platform === "win32";
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A background job can hold the pipes open long after the command has ended. */
const DRAIN_MS = 250;

/** A timeout or an abort ends the whole process tree; an abort then throws `cancelled`. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  const { signal, timeoutMs, mark = uniqueKey() } = options;
  if (signal?.aborted) throw cancelled();
  const { child, pid } = await start(options, mark);
  const exited = once(child, "exit") as Promise<[number | null, NodeJS.Signals]>;
  const stopReading = readOutput(child, options.onOutput);

  let ending: Promise<void> | undefined;
  let timedOut = false;
  const end = (): void => {
    ending ??= endTree({ pid, mark }).catch(() => void child.kill("SIGKILL"));
  };
  const timeOut = (): void => {
    timedOut = true;
    end();
  };
  const timer = timeoutMs ? setTimeout(timeOut, Math.min(timeoutMs, LONGEST_TIMER_MS)) : undefined;
  signal?.addEventListener("abort", end);
  try {
    options.onSpawn?.(pid);
    const [code, fatalSignal] = await exited;
    if (signal?.aborted) throw cancelled();
    return { exitCode: code ?? 128 + constants.signals[fatalSignal], timedOut };
  } catch (error) {
    end();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    await ending;
    await stopReading();
  }
}

/** One line for people to read. It is never run. */
export function describeCommand(command: CommandLine): string {
  if ("shell" in command) return command.shell;
  return command.map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(" ");
}

async function start(
  { command, cwd, env, attached = false, outputAsError }: ProcessOptions,
  mark: string,
): Promise<{ child: ChildProcess; pid: number }> {
  if (!exists(cwd)) throw failed("folder_missing", t("The folder {0} does not exist.", cwd));
  const variables = markedEnvironment(commandEnvironment({ PWD: cwd, ...env }), mark);
  const options: SpawnOptions = {
    cwd,
    env: variables,
    stdio: attached ? [0, outputAsError ? 2 : 1, 2] : ["ignore", "pipe", "pipe"],
    // A group of its own can be ended as one, but has no terminal.
    detached: !attached && !WINDOWS,
    windowsHide: !attached,
  };
  const [program = "", ...args] = "shell" in command ? [command.shell] : command;
  try {
    let child: ChildProcess;
    if ("shell" in command) {
      const line = WINDOWS ? program.trim() : program;
      if (WINDOWS) checkForCmd(cwd, [line]);
      child = spawnDirectly(line, { ...options, shell: true });
    } else {
      const file = WINDOWS ? findProgram(program, { cwd, path: variables.PATH }) : program;
      if (!file) throw Object.assign(new Error(program), { code: "ENOENT" });
      if (WINDOWS && /\.(bat|cmd)$/i.test(file)) checkForCmd(cwd, args);
      child = spawn(file, args, options);
    }
    if (child.pid === undefined) throw ((await once(child, "error")) as [Error])[0];
    return { child, pid: child.pid };
  } catch (error) {
    throw notStarted(program, error);
  }
}

/** cmd.exe would go ahead without failing: in the Windows folder, or with the first line only. */
function checkForCmd(cwd: string, words: readonly string[]): void {
  if (cwd.startsWith("\\\\")) throw new Error(t("cmd.exe cannot work in a network folder."));
  if (words.some((word) => /[\r\n]/.test(word))) {
    throw new Error(t("cmd.exe takes only one line."));
  }
}

function notStarted(program: string, cause: unknown): WtaskError {
  if (hasErrorCode(cause, "ENOENT")) {
    return failed("command_not_found", t('The program "{0}" was not found.', program), { cause });
  }
  const message = t('"{0}" could not be started: {1}', program, toWtaskError(cause).message);
  return failed("command_not_started", message, { cause });
}

/** Returns the function that waits for the last output and then lets the pipes go. */
function readOutput(
  child: ChildProcess,
  onOutput: (text: string) => void = () => undefined,
): () => Promise<void> {
  const pipes = [child.stdout, child.stderr].filter((pipe) => pipe !== null) as Socket[];
  for (const pipe of pipes) pipe.setEncoding("utf8").on("data", onOutput);
  const closed = new Promise((resolve) => child.once("close", resolve));
  return async () => {
    let timer: NodeJS.Timeout | undefined;
    // The extra turn reads what is waiting in the pipes, even if this process was starved.
    const drained = new Promise((done) => (timer = setTimeout(() => setImmediate(done), DRAIN_MS)));
    await Promise.race([closed, drained]);
    clearTimeout(timer);
    for (const pipe of pipes) if (!pipe.destroyed) pipe.off("data", onOutput).resume().unref();
  };
}
