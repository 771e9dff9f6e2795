import type { Command } from "commander";
import type { IsolatedRun, Starter, WorktreeManager } from "../../core/manager";
import { invalid, printable, shellWord } from "../../core/shared";
import { decimalNumber, taskId } from "../arguments";
import type { Session } from "../session";
import { withStarterOptions } from "../starter-options";
import { attach, attachedCommand, exitCodeOf, type AttachOptions } from "./agents-attach";

interface RunOptions extends AttachOptions, Starter {
  timeout?: number;
  shell?: boolean;
  task?: number;
}

const LISTED_CHANGES = 20;

export function addRunCommands(program: Command, session: Session): void {
  const runner = (usage: string, description: string): Command =>
    attachedCommand(program, session, usage)
      .description(description)
      .option("--timeout <seconds>", "end the command and all that it started", decimalNumber)
      .option("--shell", "take the command as one line for the shell");

  runner("run <name> <command...>", "run a command in a worktree")
    .usage("<name> [options] -- <command...>")
    .action((name: string, words: string[], options: RunOptions) =>
      attach(session, options, async (manager, controls) =>
        exitCodeOf(
          session,
          await manager.agents.runCommand(name, requestOf(words, options), controls),
        ),
      ),
    );

  withStarterOptions(
    runner(
      "isolate <command...>",
      "run a command in a new worktree, which goes if it is untouched",
    ),
  )
    .usage("[options] -- <command...>")
    .option("--task <id>", "the task that it is for", taskId)
    .action((words: string[], options: RunOptions) =>
      attach(session, options, async (manager, controls) => {
        const starter = { owner: options.owner, anyway: options.anyway };
        const request = { ...requestOf(words, options), taskId: options.task, starter };
        const { outcome, kept } = await manager.workflows.isolate(request, {
          ...controls,
          outputAsError: session.json,
        });
        if (kept) session.note(describeKept(kept));
        if (outcome instanceof Error) throw outcome;
        const exitCode = exitCodeOf(session, outcome);
        session.print({ exit_code: exitCode, worktree: kept?.worktree ?? null }, () => "");
        return exitCode;
      }),
    );
}

function requestOf(
  words: string[],
  { shell, timeout }: RunOptions,
): Parameters<WorktreeManager["agents"]["runCommand"]>[1] {
  if (shell && words.length > 1) {
    throw invalid("bad_call", "With --shell, give the whole command as one argument.");
  }
  return { command: shell ? { shell: words.join("") } : words, timeoutSeconds: timeout };
}

function describeKept({ worktree, changes }: NonNullable<IsolatedRun["kept"]>): string {
  const name = shellWord(worktree.name);
  const more = changes.length - LISTED_CHANGES;
  return [
    `Kept ${worktree.name} at ${worktree.path}`,
    ...changes.slice(0, LISTED_CHANGES).map((change) => `  ${change}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
    `Next: wtask diff ${name}, wtask integrate ${name} or wtask remove ${name}`,
  ]
    .map(printable)
    .join("\n");
}
