import * as z from "zod";
import { MAX_OUTPUT_LENGTH } from "./caps";
import { worktree, worktreeName } from "./schemas";
import type { Toolbox } from "./toolbox";

const server = z.string().min(1).max(100).optional().describe("Only the server of this name.");

/** A lead names the worktree. A teammate, who has an owner, gets that of its claimed task. */
export function addServerTools(tools: Toolbox, owner?: string): void {
  const { manager } = tools;
  const isLead = owner === undefined;
  const prefix = isLead ? "worktree_" : "";
  const place: z.ZodRawShape = isLead ? { name: worktreeName } : {};
  const worktreeOf = async (input: object): Promise<string> =>
    isLead ? (input as { name: string }).name : manager.agents.claimedFolder(owner);

  tools.add(`${prefix}serve`, {
    description:
      "Start the project's servers in the worktree, on ports of its own, and get their addresses once they answer. Those that run are left alone. Use this instead of starting one from a shell.",
    effect: "runsCommands",
    input: { ...place, server, timeout_seconds: z.number().positive().max(3600).optional() },
    output: isLead ? worktree : worktree.pick({ servers: true }),
    call: async (input, controls) => {
      const options = { only: input.server, timeoutSeconds: input.timeout_seconds };
      return manager.servers.serve(await worktreeOf(input), options, controls);
    },
  });

  tools.add(`${prefix}logs`, {
    description: "Read the latest output of the worktree's servers, also after they have ended.",
    effect: "reads",
    input: { ...place, server, lines: z.int().positive().optional().describe("By default, 200.") },
    output: z.object({
      logs: z.array(z.object({ name: z.string(), output: z.string(), truncated: z.boolean() })),
    }),
    call: async (input) => {
      const query = { only: input.server, lines: input.lines };
      const logs = await manager.servers.readLogs(await worktreeOf(input), query);
      const room = Math.floor(MAX_OUTPUT_LENGTH / logs.length);
      return {
        logs: logs.map(({ name, output }) => ({
          name,
          output: output.slice(-room).replace(/^\p{Surrogate}/u, ""),
          truncated: output.length > room,
        })),
      };
    },
  });

  tools.add(`${prefix}stop`, {
    description:
      "End the worktree's servers, and what finished commands left running in the background. Agents and running commands go on.",
    effect: "overwrites",
    input: { ...place, servers_only: z.boolean().optional() },
    output: z.object({ stopped: z.array(z.string()) }),
    call: async (input) => ({
      stopped: await manager.agents.stop(
        await worktreeOf(input),
        input.servers_only ? ["servers"] : ["servers", "background"],
      ),
    }),
  });
}
