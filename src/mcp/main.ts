import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { version } from "../../package.json";
import type { WorktreeManager } from "../core/manager";
import { addAgentTool, addWaitTool } from "./agent-tools";
import { Calls } from "./calls";
import { addLeadFileTools } from "./file-tools";
import { addFinishTools, addIntegrateTool } from "./finish-tools";
import { leadInstructions, TEAMMATE_INSTRUCTIONS } from "./instructions";
import { addServerTools } from "./server-tools";
import { addLeadTaskTools, addTaskReadingTools } from "./task-tools";
import { addTeammateTools } from "./teammate-tools";
import { Toolbox } from "./toolbox";
import { addWorktreeTools } from "./worktree-tools";

/** Past this, the SDK stops reading and the connection ends. */
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export interface ServeOptions {
  /** A teammate's name. Without one, a lead is served. */
  owner?: string;
  allowIntegrate?: boolean;
  /** In seconds. A call that takes longer is answered with `still_running`. */
  answerWithin: number;
}

/**
 * Serves until the client leaves.
 * The manager comes from `wtask`, so this bundle holds no second copy of the core.
 */
export async function serve(
  manager: WorktreeManager,
  { owner, allowIntegrate = false, answerWithin }: ServeOptions,
  warnings: string[],
): Promise<number> {
  const calls = new Calls(answerWithin);
  // Each answer tries again, and reports a failure.
  if (owner !== undefined) void manager.tasks.notePresence(owner).catch(() => undefined);
  const createServer = (): McpServer => {
    const instructions =
      owner === undefined ? leadInstructions(allowIntegrate) : TEAMMATE_INSTRUCTIONS;
    const server = new McpServer(
      { name: "worktree-tasks", title: "Worktree Tasks", version },
      { instructions, capabilities: { tools: { listChanged: false } } },
    );
    const tools = new Toolbox(server, { manager, owner, warnings, calls });
    addTaskReadingTools(tools);
    if (owner === undefined) {
      addLeadTaskTools(tools);
      addWorktreeTools(tools);
      addLeadFileTools(tools);
      addAgentTool(tools);
      addFinishTools(tools);
      if (allowIntegrate) addIntegrateTool(tools);
    } else addTeammateTools(tools, owner);
    addServerTools(tools, owner);
    addWaitTool(tools);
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
  await connection.close();
  await calls.cancelAll();
  return exitCode;
}
