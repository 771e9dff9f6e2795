import type { Command } from "commander";
import type { IsolatedRun, WorktreeManager } from "../../core/manager";
import { hasErrorCode, invalid } from "../../core/shared/errors";
import { runProcess } from "../../core/shared/process";
import { printable, shellWord } from "../../core/shared/text";
import { decimalNumber, taskId } from "../arguments";
import { table } from "../format";
import type { Session } from "../session";
import { attach, attachedCommand, exitCodeOf, type AttachOptions } from "./agents-attach";
import { addConnectionCommands } from "./agents-connect";

interface RunOptions extends AttachOptions {
  timeout?: number;
  shell?: boolean;
  task?: number;
}

interface StartOptions extends AttachOptions {
  task?: number;
  agent?: string;
  tmux?: boolean;
}

const LISTED_CHANGES = 20;

export function addAgentCommands(program: Command, session: Session): void {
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

  runner("isolate <command...>", "run a command in a new worktree, which goes if it is untouched")
    .usage("[options] -- <command...>")
    .option("--task <id>", "bind this task to it", taskId)
    .action((words: string[], options: RunOptions) =>
      attach(session, options, async (manager, controls) => {
        const request = { ...requestOf(words, options), taskId: options.task };
        const { outcome, kept } = await manager.agents.isolate(request, {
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

  addAgentGroup(
    program.command("agent").description("start coding agents, and hear from them"),
    session,
  );
  addConnectionCommands(program, session);
}

function addAgentGroup(agent: Command, session: Session): void {
  attachedCommand(agent, session, "start [name]")
    .description("start an agent in a worktree, with its task as the prompt")
    .option("--task <id>", "this task; its worktree is made if need be", taskId)
    .option("--agent <agent>", "which one, if there are several")
    .option("--tmux", "in a tmux session that outlives this terminal, or go back to that session")
    .action((name: string | undefined, options: StartOptions) =>
      attach(session, options, async (manager, controls) => {
        const { agents } = manager;
        const chosen = agents.choose(options.agent).name;
        const { path } =
          options.task === undefined
            ? await manager.worktrees.get(name)
            : await agents.createReady({ name, taskId: options.task }, controls);
        if (options.tmux) return joinTmux(session, await agents.startInTmux(path, chosen));
        return exitCodeOf(session, await agents.startAgent(path, chosen, controls));
      }),
    );

  agent
    .command("list")
    .description("list the agents that can be started")
    .action(async () => {
      const agents = (await session.open()).agents.available();
      const rows = agents.map(({ name, command }) => [name, command[0] ?? ""]);
      session.print({ agents }, () => table(["AGENT", "PROGRAM"], rows) || "No agent was found.");
    });

  agent
    .command("stop <name>")
    .description("end the agents and commands that wtask started in a worktree")
    .action(async (name: string) => {
      const stopped = await (await session.open()).agents.stop(name);
      const lines = stopped.map((label) => printable(`Stopped ${label}`));
      session.print({ stopped }, () => lines.join("\n") || "Nothing of ours was running.");
    });

  for (const [state, description] of [
    ["waiting", "for an agent's hooks: it is waiting for the user"],
    ["running", "for an agent's hooks: it is at work again"],
    ["finished", "for an agent's hooks: it has ended"],
  ] as const) {
    agent
      .command(state)
      .description(description)
      // Codex adds a description of the event.
      .allowExcessArguments()
      .action(async () => {
        // To Claude Code, exit code 2 from a hook means "block this step".
        session.failureExitCode = 1;
        const manager = await openWhereAgentIs(session);
        const path = manager?.location.currentPath;
        if (path) await manager.agents.report(path, state);
      });
  }
}

/** Hooks that are set for every project also fire outside any repository. */
async function openWhereAgentIs(session: Session): Promise<WorktreeManager | null> {
  try {
    return await session.open(process.env.WTASK_AGENT ? process.env.WTASK_PATH : undefined);
  } catch (error) {
    if (hasErrorCode(error, "not_a_repository")) return null;
    throw error;
  }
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

async function joinTmux(session: Session, name: string): Promise<number> {
  if (!session.canPrompt || process.env.TMUX) {
    session.print({ tmux_session: name }, () => `To see the agent: tmux attach -t ${name}`);
    return 0;
  }
  const command = ["tmux", "attach", "-t", `=${name}`];
  return (await runProcess({ command, cwd: process.cwd(), attached: true })).exitCode;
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
