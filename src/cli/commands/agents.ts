import type { Command } from "commander";
import { tmpdir } from "node:os";
import type { Starter } from "../../core/manager";
import { printable } from "../../core/shared";
import { runProcess } from "../../core/system";
import { taskId } from "../arguments";
import { table } from "../format";
import type { Session } from "../session";
import { withStarterOptions } from "../starter-options";
import { attach, attachedCommand, exitCodeOf, type AttachOptions } from "./agents-attach";
import { addHookCommands } from "./agents-hooks";
import { addImportCommand } from "./agents-import";
import { addMcpCommand } from "./agents-mcp";
import { addRunCommands } from "./agents-run";
import { addSendCommands } from "./agents-send";
import { openWhereAgentIs } from "./agents-where";

interface StartOptions extends AttachOptions, Starter {
  task?: number;
  agent?: string;
  tmux?: boolean;
  new?: boolean;
}

export function addAgentCommands(program: Command, session: Session): void {
  addRunCommands(program, session);
  addAgentGroup(
    program.command("agent").description("start coding agents, and hear from them"),
    session,
  );
  addMcpCommand(program, session);
  addHookCommands(program.command("hook").description("make Claude Code's worktrees"), session);
  addImportCommand(program, session);
}

function addAgentGroup(agent: Command, session: Session): void {
  withStarterOptions(attachedCommand(agent, session, "start [name]"))
    .description("start an agent in a worktree, on its task or in its last conversation")
    .option("--task <id>", "this task; its worktree is made if need be", taskId)
    .option("--agent <agent>", "which one, if there are several")
    .option("--new", "begin a new conversation, though it has one here")
    .option("--tmux", "in a tmux session that outlives this terminal, or go back to that session")
    .action((name: string | undefined, options: StartOptions) =>
      attach(session, options, async (manager, controls) => {
        const { agents } = manager;
        const starter = { owner: options.owner, anyway: options.anyway };
        const wanted = { ...starter, name, taskId: options.task, agent: options.agent };
        const { path, agent: chosen } = await manager.workflows.readyForAgent(wanted, controls);
        const how = { ...starter, fresh: options.new };
        if (options.tmux)
          return joinTmux(session, await agents.startInTmux(path, chosen, how, controls));
        return exitCodeOf(session, await manager.steering.attendAgent(path, chosen, controls, how));
      }),
    );

  addSendCommands(agent, session);

  agent
    .command("list")
    .description("list the agents that can be started")
    .action(async () => {
      const agents = (await session.open()).agents.available();
      const rows = agents.map(({ name, command }) => [name, command[0] ?? ""]);
      session.print(
        { agents },
        () =>
          table(["AGENT", "PROGRAM"], rows) ||
          "No agent was found. To name one: wtask agent add 'PROGRAM OPTIONS'",
      );
    });

  agent
    .command("add <command>")
    .description("keep a program and its options, given as one argument, as an agent of this clone")
    .action(async (line: string) => {
      const name = await (await session.open()).agents.addAgent(line);
      session.print({ name }, () => printable(`Added the agent ${name}.`));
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

async function joinTmux(session: Session, name: string): Promise<number> {
  if (!session.canPrompt || process.env.TMUX) {
    session.print({ tmux_session: name }, () => `To see the agent: tmux attach -t ${name}`);
    return 0;
  }
  const command = ["tmux", "attach", "-t", `=${name}`];
  return (await runProcess({ command, cwd: tmpdir(), attached: true })).exitCode;
}
