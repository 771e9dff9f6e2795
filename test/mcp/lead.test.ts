import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { configure, projectWithTask } from "../core/agents/support";
import { git, makeRepository, read, write } from "../support/sandbox";
import { startWtask, wtask } from "../support/wtask";
import { closeClients, connect } from "./client";

describe("a lead's MCP server", () => {
  afterEach(closeClients);

  it("takes a task from creation to closeout", async () => {
    const main = makeRepository();
    git(main, "tag", "v1");
    const { call, refuses, tools } = await connect(main);
    assert.equal(tools.length, 24);
    assert.ok(tools.every((it) => it.inputSchema && it.outputSchema && it.annotations));
    assert.equal(
      tools.flatMap((it) => (it.annotations.readOnlyHint ? it.name : [])).join(" "),
      "task_list task_get worktree_list worktree_status worktree_events worktree_read worktree_diff worktree_logs wait",
    );

    await call("task_create", { subject: "Fix login" });
    const { path, base } = await call("worktree_create", { name: "fix", base_ref: "v1" });
    assert.equal(base.ref, "v1");
    await call("task_bind_worktree", { task_id: 1, name: "fix" });
    await call("worktree_enter", { name: "fix" });
    const command = "echo new> a.txt && git add a.txt && git commit -m Add";
    assert.equal((await call("worktree_run", { name: "fix", command })).exit_code, 0);
    const { changes } = await call("worktree_status", { name: "fix" });
    assert.deepEqual(changes, { files: 0, ahead: 1, behind: 0 });
    assert.equal((await call("worktree_keep", { name: "fix" })).status, "kept");
    await refuses("worktree_remove", { name: "fix" }, /complete_task/);
    await call("worktree_closeout", {
      name: "fix",
      action: "remove",
      reason: "done",
      complete_task: true,
    });

    assert.ok(!existsSync(path));
    const { status, closeout } = await call("task_get", { task_id: 1 });
    assert.deepEqual([status, closeout.reason], ["completed", "done"]);
    assert.equal((await call("worktree_list")).worktrees.length, 1);
    const { events } = await call("worktree_events", { name: "fix", limit: 100 });
    assert.ok(events.some((it) => it.event === "worktree.remove.after"));
  });

  it("never discards work", async () => {
    const { main, manager, path } = await projectWithTask();
    write(path, { "work.txt": "mine" });
    const { call, refuses } = await connect(main);
    const request = { name: "fix", complete_task: true };
    await refuses("worktree_remove", request, /work\.txt[^]*editor[^]*wtask remove/);
    await refuses("worktree_closeout", { ...request, action: "remove" }, /cannot discard/);
    await refuses("worktree_remove", { ...request, discard: true }, /discard/);
    const { verdict } = await call("worktree_status", { name: "fix" });
    assert.deepEqual(verdict.at_risk[0].paths, ["work.txt"]);
    assert.deepEqual([read(path, "work.txt"), manager.tasks.get(1).status], ["mine", "pending"]);
  });

  it("updates a task wholly or not at all, and pages a long list", async () => {
    const { main, manager } = await projectWithTask();
    const { call, refuses } = await connect(main);
    assert.equal((await call("task_update", { task_id: 1, owner: "one" })).status, "in_progress");
    await refuses("task_update", { task_id: 1, subject: "New", owner: "two" }, /claimed by one/);
    const { subject, owner } = await call("task_update", { task_id: 1, status: "pending" });
    assert.deepEqual([subject, owner], ["Fix login", null]);

    for (let n = 0; n < 49; n++) await manager.tasks.add({ subject: "x".repeat(1000) });
    const first = await call("task_list");
    const second = await call("task_list", { offset: first.next_offset });
    assert.deepEqual([first.truncated, second.truncated], [true, false]);
    assert.equal(first.tasks.length + second.tasks.length, 50);
  });

  it("returns a worktree whose setup failed, with the cause", async () => {
    const main = makeRepository();
    configure(main, { setup: ["echo no packages&& exit 3"] });
    const { warnings, path } = await (await connect(main)).call("worktree_create", { name: "a" });
    assert.match(warnings[0], /exit code 3\.\nno packages/);
    assert.ok(existsSync(path));
  });

  it("ends on a message past the limit, and will not be a teammate without an owner", async () => {
    const main = makeRepository();
    const { child, finished } = startWtask(main, ["mcp"]);
    child.stdin.on("error", () => {}).write(Buffer.alloc(33 * 1024 * 1024, "x"));
    const { code, stderr } = await finished;
    assert.equal(code, 1);
    assert.match(stderr, /maximum size of 33554432 bytes/);
    assert.equal((await wtask(main, "mcp", "--role", "teammate")).code, 2);
  });
});
