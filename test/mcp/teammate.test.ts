import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { projectWithTask } from "../core/agents/support";
import {
  eventually,
  git,
  hasEnded,
  itOnUnix,
  makeRepository,
  read,
  write,
} from "../support/sandbox";
import { closeClients, connect, editAsTeam } from "./client";

describe("a teammate's MCP server", () => {
  afterEach(closeClients);

  it("lets three edit one file at once, each in its own worktree", async () => {
    const main = makeRepository();
    const { lead, team } = await editAsTeam(main);
    for (const { path, owner } of team) assert.equal(read(path, "README.md"), `# ${owner}\n`);
    assert.equal(git(main, "status", "--short", "--ignored"), "");
    await Promise.all(team.map(({ call }) => call("task_complete")));
    assert.deepEqual(
      (await lead.call("task_list", { status: "completed" })).tasks.map((it) => it.owner),
      ["one", "two", "three"],
    );
    assert.equal(
      team[0].tools.map((it) => it.name).join(" "),
      "task_list task_get task_claim task_note task_complete task_release read_file write_file edit_file glob bash serve logs stop wait",
    );
  });

  it("gives a task to one of two, and a blocked one to nobody", async () => {
    const { main, manager } = await projectWithTask();
    await manager.tasks.add({ subject: "Later", blockedBy: [1] });
    const both = await Promise.all(["one", "two"].map((owner) => connect(main, owner)));
    const answers = await Promise.all(both.map((it) => it.attempt("task_claim", { task_id: 1 })));
    assert.equal(answers.filter((it) => it.isError).length, 1);
    const loser = both[answers.findIndex((it) => it.isError)];
    await loser.refuses("task_claim", { task_id: 2 }, /blocked by #1/);
    await loser.refuses("task_complete", { task_id: 1 }, /not claimed task #1/);
    await loser.refuses("task_claim", { task_id: 1, owner: manager.tasks.get(1).owner }, /owner/);
  });

  it("works only from a claim until its release or the next claim, across restarts", async () => {
    const { main, manager, path } = await projectWithTask();
    await manager.tasks.add({ subject: "No worktree" });
    const first = await connect(main, "one");
    const file = { path: "a.txt", content: "a" };
    await first.refuses("write_file", file, /not claimed.*\nNext: Call task_list/);
    await first.refuses("bash", { command: "echo" }, /not claimed/);
    await first.call("task_claim", { task_id: 1 });
    await first.refuses("task_claim", { task_id: 2 }, /already claimed task #1/);
    await first.call("task_complete");
    await first.client.close();

    const { call, refuses } = await connect(main, "one");
    await call("write_file", file);
    assert.equal(read(path, "a.txt"), "a");
    assert.equal((await call("bash", { command: 'node -p "process.cwd()"' })).output.trim(), path);
    await call("task_claim", { task_id: 2 });
    await call("write_file", { ...file, content: "b" });
    assert.equal(read((await manager.worktrees.get("no-worktree")).path, "a.txt"), "b");
    assert.equal((await call("task_release")).status, "pending");
    await refuses("read_file", { path: "a.txt" }, /not claimed/);
    assert.equal(git(main, "status", "--short"), "");
  });

  it("checks the worktree on every call", async () => {
    const { main, path } = await projectWithTask();
    const { call, refuses } = await connect(main, "one");
    await call("task_claim", { task_id: 1 });
    rmSync(join(path, ".git"));
    await refuses("glob", { pattern: "*" }, /lost its link/);
    await refuses("bash", { command: "echo" }, /lost its link/);
  });

  it("caps output and says so, and refuses what is past a limit", async () => {
    const { main } = await projectWithTask();
    const { call, refuses } = await connect(main, "one");
    await call("task_claim", { task_id: 1 });
    const content = `a${"😀".repeat(30_000)}end`;
    await call("write_file", { path: "big.txt", content });
    const start = await call("read_file", { path: "big.txt" });
    const rest = await call("read_file", { path: "big.txt", offset: start.next_offset });
    assert.deepEqual([start.truncated, rest.truncated], [true, false]);
    assert.equal(start.content + rest.content, content);

    const { output, truncated } = await call("bash", {
      command: `node -p "'x'.repeat(5e6) + 'end'"`,
    });
    assert.ok(truncated && output.length < 50_100);
    assert.match(output, /\[truncated: \d+ characters left out\]\nx+end\s*$/);
    await refuses("write_file", { path: "a", content: "x".repeat(5_000_001) }, /5000000/);
  });

  it("tells that a silent command is still at work, and gives its output without colours", async () => {
    const { main, path } = await projectWithTask({
      "wait.js": `console.log("\\x1b[31mred\\x1b[0m");
        setInterval(() => require("fs").existsSync("go") && process.exit(), 10);`,
    });
    const { call, client } = await connect(main, "one");
    await call("task_claim", { task_id: 1 });
    const { structuredContent } = await client.callTool(
      { name: "bash", arguments: { command: "node wait.js" } },
      { onprogress: () => write(path, { go: "" }) },
    );
    assert.equal(structuredContent.output.trim(), "red");
  });

  itOnUnix("ends its command when the client leaves", async () => {
    const { main, manager, path } = await projectWithTask({ pid: "" });
    const { call, attempt, client } = await connect(main, "one");
    await call("task_claim", { task_id: 1 });
    const running = attempt("bash", { command: "sleep 600 & echo $! > pid; wait" }).catch(() => {});
    const pid = await eventually(() => Number(read(path, "pid")));
    await client.close();
    await running;
    await hasEnded(pid);
    assert.deepEqual((await manager.worktrees.get("fix")).used_by, []);
  });
});
