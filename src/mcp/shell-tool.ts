import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { WorktreeManager } from "../core/manager";
import type { Controls } from "../core/shared";
import { findProgram } from "../core/system";
import { CappedOutput } from "./caps";

const WINDOWS = process.platform === "win32";
const LANGUAGE = WINDOWS ? "One line for cmd.exe." : "A shell command.";

export const shellInput = {
  command: z.string().min(1).max(100_000).describe(`${LANGUAGE} Its input is empty.`),
  timeout_seconds: z.number().positive().max(3600).default(300),
};

export const shellOutput = z.object({
  exit_code: z.int(),
  timed_out: z.boolean(),
  output: z.string().describe("Standard output and standard error, without colours."),
  truncated: z.boolean().describe("Whether the middle of the output was cut."),
});

export async function runShell(
  manager: WorktreeManager,
  worktree: string,
  input: { command: string; timeout_seconds: number },
  controls: Controls,
): Promise<z.input<typeof shellOutput>> {
  // On Windows, "bash" is usually the door to another system, where the worktree's link is wrong.
  const bash = !WINDOWS && findProgram("bash");
  const command = bash ? [bash, "-c", "--", input.command] : { shell: input.command };
  const capped = new CappedOutput();
  const { exitCode, timedOut } = await manager.agents.runCommand(
    worktree,
    { command, shownAs: input.command, timeoutSeconds: input.timeout_seconds },
    { ...controls, onOutput: capped.add },
  );
  const { output, truncated } = capped.result();
  return {
    exit_code: exitCode,
    timed_out: timedOut,
    output: stripVTControlCharacters(output),
    truncated,
  };
}
