// The real agents as leads, with `wtask mcp` as their server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { read, temporaryFolder, write } from "../support/sandbox";
import { inOrder, type Script } from "./support/model";
import { projectWith } from "./support/project";

const leads = {
  claude: {
    call: (tool: string, input: object) => ({ tool: `mcp__tasks__${tool}`, input }),
    command: "claude -p Lead --permission-mode acceptEdits --allowedTools mcp__tasks".split(" "),
  },
  codex: {
    call: (tool: string, input: object) => ({ namespace: "mcp__tasks", tool, input }),
    command: [
      ..."codex exec --sandbox workspace-write Lead".split(" "),
      // Or it begins without the tools of a server that is slow to start.
      "--config=mcp_servers.tasks.required=true",
      '--config=mcp_servers.tasks.default_tools_approval_mode="approve"',
    ],
  },
};

for (const [agent, { call, command }] of Object.entries(leads)) {
  describe(`${agent} as an MCP lead`, () => {
    async function leadWith(script: Script, ...options: string[]) {
      const project = await projectWith(script);
      await project.succeed(agent, "mcp", "add", "tasks", "--", "wtask", "mcp", ...options);
      const lead = async () => {
        await project.succeed(...command);
        return project.model.requests.at(-1);
      };
      return { ...project, lead };
    }

    it("makes a worktree with the user's settings, and writes outside its own folder", async () => {
      const { lead, wtask, env } = await leadWith(
        inOrder(
          call("worktree_create", { name: "oak" }),
          call("worktree_write", { name: "oak", path: "new.txt", content: "Mine" }),
          "All done.",
        ),
      );
      // Codex does not pass this variable on.
      const settings = temporaryFolder();
      Object.assign(env, { XDG_CONFIG_HOME: settings });
      write(settings, { "wtask/config.json": JSON.stringify({ branchPrefix: "mine/" }) });
      const { results } = await lead();
      const { path, branch } = await wtask("status", "oak");
      assert.equal(branch, "mine/oak");
      assert.equal(read(path, "new.txt"), "Mine", results.join("\n"));
    });

    it("gets the result of a call that outlasts one answer", async () => {
      const gate = join(temporaryFolder(), "gate");
      const slow = `until test -e ${gate}; do sleep 0.1; done; echo Passed$((1 + 1))`;
      const waitForIt: Script = ({ results }) => {
        const id = /call_id \\?"([^"\\]+)/.exec(results.at(-1))?.[1];
        write("/", { [gate]: "" });
        return id ? call("wait", { call_id: id }) : "All done.";
      };
      const script = inOrder(call("worktree_run", { name: "oak", command: slow }), waitForIt);
      const { lead, wtask } = await leadWith(script, "--answer-within=1");
      await wtask("create", "oak");
      const { results } = await lead();
      assert.match(results[0], /still_running/);
      assert.match(results.at(-1), /Passed2/);
    });

    if (agent !== "claude") return;

    it("shows its model all of a long answer, and that the stash is shared", async () => {
      const { lead, wtask } = await leadWith(
        inOrder(call("worktree_run", { name: "oak", command: "seq 10000 18000" }), "All done."),
      );
      await wtask("create", "oak");
      const { results, messages } = await lead();
      assert.equal(new Set(results[0].match(/1\d{4}(?=\\n|\n)/g)).size, 8001);
      assert.ok(messages.some(({ text }) => /worktrees share .*stash/i.test(text)));
    });
  });
}
