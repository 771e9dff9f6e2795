import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cliPath } from "../support/wtask";

interface Options {
  args?: string[];
  env?: Record<string, string>;
  /** The client's name. */
  name?: string;
  /** Node's arguments for a program that starts the server. */
  through?: string[];
}

const clients: Client[] = [];

export async function closeClients() {
  await Promise.all(clients.splice(0).map((client) => client.close()));
}

/** The SDK's own client on a `wtask mcp` process: a teammate if there is an owner, or else a lead. */
export async function connect(cwd: string, owner?: string, options: Options = {}) {
  const role = owner ? ["--role", "teammate", "--owner", owner] : [];
  const args = [...(options.through ?? []), cliPath, "mcp", ...role, ...(options.args ?? [])];
  const client = new Client({ name: options.name ?? "test", version: "1" });
  clients.push(client);
  const env = { ...process.env, ...options.env };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  // From the list, the client learns the output schemas that it checks each answer against.
  const { tools } = await client.listTools();
  const attempt = (name: string, input = {}) => client.callTool({ name, arguments: input });
  return {
    client,
    tools,
    attempt,
    /** The answer of a call that must succeed. */
    async call(name: string, input = {}) {
      const { isError, content, structuredContent } = await attempt(name, input);
      assert.ok(!isError, content[0].text);
      return structuredContent;
    },
    async refuses(name: string, input: object, expected: RegExp) {
      const { isError, content } = await attempt(name, input);
      assert.ok(isError, `${name} was not refused`);
      assert.match(content[0].text, expected);
    },
  };
}

/** A lead hands three tasks to three teammates, which edit README.md at once. */
export async function editAsTeam(main: string) {
  const owners = ["one", "two", "three"];
  const [lead, ...teammates] = await Promise.all(
    [undefined, ...owners].map((it) => connect(main, it)),
  );
  const team = [];
  for (const [index, owner] of owners.entries()) {
    const { id } = await lead.call("task_create", { subject: `Part ${owner}` });
    const { path } = await lead.call("worktree_create", { task_id: id });
    team.push({ owner, id, path, ...teammates[index] });
  }
  await Promise.all(
    team.map(async ({ call, id, owner }) => {
      await call("task_claim", { task_id: id });
      await call("edit_file", { path: "README.md", old_text: "App", new_text: owner });
    }),
  );
  return { lead, team };
}
