import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { version } from "../../package.json";
import type { WorktreeManager } from "../core/manager";
import { addServerTools } from "./server-tools";
import { addLeadTaskTools, addTaskReadingTools } from "./task-tools";
import { addTeammateTools } from "./teammate-tools";
import { Toolbox } from "./toolbox";
import { addWorktreeTools } from "./worktree-tools";

/** Past this, the SDK stops reading and the connection ends. */
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

const LEAD_INSTRUCTIONS =
  "A task says what to do; a git worktree is where. Create a task, then a worktree with its task_id, and work under the path that is returned. Other agents and the user see the same tasks. Close a worktree with worktree_closeout. You cannot discard work: only the user can.";
const TEAMMATE_INSTRUCTIONS =
  "Find a task with task_list and take it with task_claim. The file tools and bash then work in that task's own git worktree; use no other tools to change files. Finish with task_complete, or give the task back with task_release.";

/**
 * Serves a teammate if there is an owner, or else a lead, until the client leaves.
 * The manager comes from `wtask`, so this bundle holds no second copy of the core.
 */
export async function serve(
  manager: WorktreeManager,
  owner: string | undefined,
  /** Filled by the manager, and emptied into the next answer. */
  warnings: string[],
): Promise<number> {
  const calls = new Set<Promise<unknown>>();
  const createServer = (): McpServer => {
    const instructions = owner === undefined ? LEAD_INSTRUCTIONS : TEAMMATE_INSTRUCTIONS;
    const server = new McpServer(
      { name: "worktree-tasks", title: "Worktree Tasks", version },
      { instructions, capabilities: { tools: { listChanged: false } } },
    );
    const tools = new Toolbox(server, manager, warnings, calls);
    addTaskReadingTools(tools);
    if (owner === undefined) {
      addLeadTaskTools(tools);
      addWorktreeTools(tools);
    } else addTeammateTools(tools, owner);
    addServerTools(tools, owner);
    return server;
  };

  const transport = new StdioServerTransport(undefined, undefined, {
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  const onerror = ({ message }: Error): void => void process.stderr.write(`error: ${message}\n`);
  const connection = serveStdio(createServer, { transport, onerror });
  const exitCode = await new Promise<number>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve(process.stdin.readableEnded ? 0 : 1);
    };
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve(0));
  });
  // Closing cancels the calls under way, which end their commands and undo half-made worktrees.
  await connection.close();
  await Promise.allSettled(calls);
  return exitCode;
}
