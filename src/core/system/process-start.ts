import { spawn } from "cross-spawn";
import { spawn as spawnDirectly, type ChildProcess, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { failed, hasErrorCode, t, toWtaskError, type WtaskError } from "../shared";
import { describeCommand } from "./describe-command";
import { commandEnvironment } from "./environment";
import { exists } from "./files";
import type { ProcessOptions } from "./process-options";
import { markedEnvironment } from "./process-tree";
import { findProgram } from "./programs";
import { standardStream } from "./terminal-streams";

const WINDOWS = process.platform === "win32";

export async function startProcess(
  { command, cwd, env, attached = false, outputAsError, endlessInput }: ProcessOptions,
  mark: string,
): Promise<{ child: ChildProcess; pid: number }> {
  if (!exists(cwd)) throw failed("folder_missing", t("The folder {0} does not exist.", cwd));
  const variables = markedEnvironment(commandEnvironment({ PWD: cwd, ...env }), mark);
  const options: SpawnOptions = {
    cwd,
    env: variables,
    stdio: attached
      ? ([0, outputAsError ? 2 : 1, 2] as const).map(standardStream)
      : [endlessInput ? "pipe" : "ignore", "pipe", "pipe"],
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
    throw notStarted(describeCommand("shell" in command ? command : [program], cwd), error);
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
  // Node would quote the argument that it refuses.
  const reason = toWtaskError(cause).message.replace(/ Received .*/s, "");
  const message = t('"{0}" could not be started: {1}', program, reason);
  return failed("command_not_started", message, { cause });
}
