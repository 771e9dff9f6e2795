import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cliPath } from "../../scripts/project";
import { withClone } from "../fixture";
import { medians, settle, time } from "../measure";
import type { Scenario } from "../scenario";

export const mcp: Scenario = {
  sizes: ["medium"],
  onRequest: ["tiny", "large"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      const figures = await medians(runs, (run) => timeSession(main, `agent-${run}`));
      return Object.entries(figures).map(([step, ours]) => ({ work: `MCP: ${step}`, ours }));
    }),
};

async function timeSession(main: string, name: string): Promise<Record<string, number>> {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [cliPath, "-C", main, "mcp"],
    env: process.env,
  });
  const figures = { "start and connect": await time(() => client.connect(transport)) };
  try {
    for (const [tool, input] of Object.entries({
      task_create: { subject: "Measure" },
      task_list: {},
      worktree_create: { name },
      worktree_list: {},
      worktree_status: { name },
      worktree_run: { name, command: "git --version" },
      worktree_remove: { name },
    })) {
      figures[`\`${tool}\``] = await time(async () => {
        const result = await client.callTool({ name: tool, arguments: input });
        if (result.isError) throw new Error(`${tool}: ${JSON.stringify(result.content)}`);
      });
      if (tool === "worktree_create") await settle();
    }
    return figures;
  } finally {
    await client.close();
  }
}
