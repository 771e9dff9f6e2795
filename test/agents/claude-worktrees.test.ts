import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cloneRepository, commit, git, makeRepository, read } from "../support/sandbox";
import { inOrder, type ModelRequest, type Script } from "./support/model";
import { projectWith } from "./support/project";

/** Answers the handshake and offers nothing. Like most, it stays in the folder that it started in. */
const MCP_SERVER = `readline.createInterface(process.stdin).on("line", (line) => {
  const { id, params } = JSON.parse(line);
  const result = { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo: { name: "idle", version: "1" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
})`;

async function withHooks(script: Script, main?: string) {
  const project = await projectWith(script, main);
  project.setClaude({ permissions: { defaultMode: "default", allow: ["Bash", "ExitWorktree"] } });
  await project.wtask("hook", "install");
  const names = async () =>
    (await project.wtask("list")).worktrees.filter((it) => !it.main).map((it) => it.name);
  return { ...project, names };
}

const startSubagent = (prompt: string, isolation?: string) => ({
  tool: "Agent",
  input: { description: "Help", prompt, isolation },
});
const heard = ({ messages }: ModelRequest, text: string) =>
  messages.some((it) => it.text.includes(text));

describe("Claude Code's own worktrees", () => {
  it("removes one that its MCP server still runs in", async () => {
    const { succeed, terminal, names, wtask } = await withHooks(inOrder("All done."));
    await succeed("claude", "mcp", "add", "-s", "user", "idle", "--", "node", "-e", MCP_SERVER);
    const claude = terminal("claude", "--worktree", "oak", "Hello");
    await claude.shows(/All done\./);
    assert.deepEqual(await names(), ["oak"]);
    await claude.enter("/exit");
    await claude.shows(/❯ 1\. Keep worktree/);
    await claude.choose("2", /Exit code 0/);
    assert.deepEqual(await names(), []);
    assert.equal((await wtask("trash")).trash[0].name, "oak");
  });

  it("keeps one in which its command is still at work", async () => {
    const { terminal, names } = await withHooks(
      inOrder(
        { tool: "Bash", input: { command: "sleep 600", run_in_background: true } },
        { tool: "ExitWorktree", input: { action: "remove", discard_changes: true } },
        "All done.",
      ),
    );
    await terminal("claude", "--worktree", "oak", "Hello").shows(/All done\./);
    assert.deepEqual(await names(), ["oak"]);
  });

  it("removes a subagent's worktree, unless it holds work", async () => {
    const jobs = {
      "Only look": "ls",
      "Write a file": "echo mine > work.txt",
      "Make a commit": "git commit --allow-empty -m Work",
    };
    const { succeed, names, main, wtask } = await withHooks((request) => {
      const job = Object.keys(jobs).find((it) => request.said.includes(it));
      if (job) return inOrder({ shell: jobs[job] }, "Finished.")(request);
      const subagents = Object.keys(jobs).map((it) => startSubagent(it, "worktree"));
      return inOrder(...subagents, "All done.")(request);
    });
    await succeed("claude", "-p", "Delegate");
    const { worktrees } = await wtask("list");
    const held = worktrees
      .filter((it) => !it.main)
      .map(({ path }) => git(path, "status", "--short") || git(path, "log", "-1", "--format=%s"));
    assert.deepEqual(held.sort(), ["?? work.txt", "Work"]);
    const branches = git(main, "branch", "--list", "wt/*", "--format=%(refname:lstrip=3)");
    assert.deepEqual(branches.split("\n"), (await names()).sort());
  });

  it("gives a subagent its worktree back when it is continued", async () => {
    const { succeed, names, wtask } = await withHooks((request) => {
      if (request.said.includes("Only look"))
        return inOrder("I looked.", { shell: "echo mine > work.txt" }, "I wrote.")(request);
      if (request.results.length === 0) return startSubagent("Only look", "worktree");
      if (request.results.length > 1 || !heard(request, "I looked.")) return "Waiting.";
      const to = /agentId: (\w+)/.exec(request.results[0])[1];
      return { tool: "SendMessage", input: { to, summary: "More", message: "Now write" } };
    });
    await succeed("claude", "-p", "Delegate");
    const [name] = await names();
    assert.equal(read((await wtask("status", name)).path, "work.txt"), "mine\n");
    assert.equal((await wtask("trash")).trash[0].name, name);
  });

  it("leaves a subagent its worktree if the user's own hook may send it back to work", async () => {
    const { succeed, names, wtask, setClaude } = await withHooks((request) =>
      request.said.includes("Only look")
        ? inOrder("I looked.", { shell: "echo mine > work.txt" }, "I wrote.")(request)
        : inOrder(startSubagent("Only look", "worktree"), "All done.")(request),
    );
    const command = "test -e work.txt || { echo Write it >&2; exit 2; }";
    const SubagentStop = [{ hooks: [{ type: "command", command }] }];
    setClaude({ permissions: { allow: ["Bash"] }, hooks: { SubagentStop } });
    await succeed("claude", "-p", "Delegate");
    assert.equal(read((await wtask("status", (await names())[0])).path, "work.txt"), "mine\n");
  });

  it("gets a pull request only once the user has trusted it", async () => {
    const origin = makeRepository();
    const main = cloneRepository(origin);
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch ~/ran" }] }] };
    const files = { "theirs.txt": "Theirs", ".claude/settings.json": JSON.stringify({ hooks }) };
    git(origin, "switch", "--detach");
    git(origin, "update-ref", "refs/pull/12/head", commit(origin, files));
    const script = inOrder({ shell: "cat theirs.txt" }, "All done.");
    const { run, succeed, names, wtask, model, env } = await withHooks(script, main);
    const claude = ["claude", "--worktree", "#12", "-p", "Review"];

    assert.match((await run(...claude)).stderr, /wtask create --pr 12 --trust/);
    assert.deepEqual(await names(), []);
    await wtask("create", "--pr", "12");
    assert.match((await run(...claude)).stderr, /wtask setup pr-12 --trust/);
    assert.deepEqual([model.requests.length, existsSync(join(env.HOME, "ran"))], [0, false]);

    await wtask("create", "--pr", "12", "--trust");
    await succeed(...claude);
    assert.deepEqual(model.requests.at(-1).results, ["Theirs"]);
  });
});
