import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { holderOf } from "../../../src/core/system/holder";
import { eventually, git, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { configure, IDLE, listen, node, projectWithTask } from "../agents/support";

describe("running a command", () => {
  it("runs in the worktree with its variables, and records it", async () => {
    const { manager, path } = await projectWithTask();
    const heard = listen();
    const script = "console.log(process.cwd(), process.env.WTASK_TASK_ID); process.exit(4)";
    const result = await manager.agents.runCommand("fix", { command: node(script) }, heard);
    assert.deepEqual(result, { exitCode: 4, timedOut: false });
    assert.equal(heard.text.trim(), `${path} 1`);

    const worktree = await manager.worktrees.get("fix");
    assert.match(worktree.last_command_preview, /node(\.exe)? -e …$/);
    assert.deepEqual(worktree.used_by, []);
    const events = manager.events({ limit: 2 }).events.map((it) => [it.event, it.exit_code]);
    assert.deepEqual(events, [
      ["worktree.run.before", undefined],
      ["worktree.run.after", 4],
    ]);
  });

  it("never runs in the main checkout, or in a worktree that lost its link", async () => {
    const { manager, main, path } = await projectWithTask();
    const command = node("fs.writeFileSync('ran', '')");
    await rejectsWith(manager.agents.runCommand(main, { command }), "main_checkout");
    rmSync(join(path, ".git"));
    await rejectsWith(manager.agents.runCommand("fix", { command }), "worktree_unhealthy");
    await rejectsWith(manager.agents.verifiedPath("fix"), "worktree_unhealthy");
    assert.ok(!existsSync(join(main, "ran")) && !existsSync(join(path, "ran")));
  });

  it("works in a worktree that another tool made", async () => {
    const { manager, main } = await projectWithTask();
    git(main, "worktree", "add", join(temporaryFolder(), "theirs"));
    const heard = listen();
    await manager.agents.runCommand(
      "theirs",
      { command: node("console.log(process.env.WTASK_NAME)") },
      heard,
    );
    assert.equal(heard.text.trim(), "theirs");
  });

  it("records a timeout and a missing program, and lets the lease go", async () => {
    const { manager } = await projectWithTask();
    const lastEvent = () => manager.events({ limit: 1 }).events[0].event;
    const result = await manager.agents.runCommand("fix", {
      command: node(IDLE),
      timeoutSeconds: 0.05,
    });
    assert.deepEqual([result.timedOut, lastEvent()], [true, "worktree.run.timeout"]);
    await rejectsWith(
      manager.agents.runCommand("fix", { command: ["no-such"] }),
      "command_not_found",
    );
    assert.equal(lastEvent(), "worktree.run.failed");
    assert.deepEqual((await manager.worktrees.get("fix")).used_by, []);
  });

  it("waits for a setup that is under way", async () => {
    const { manager, main, path } = await projectWithTask({
      "setup.js": "setInterval(() => require('fs').existsSync('go') && process.exit(), 10)",
    });
    configure(main, { setup: ["node setup.js", "echo done> ready"] });
    const setup = manager.setup.run("fix");
    await eventually(async () => (await manager.worktrees.get("fix")).used_by.length);
    const onProgress = () => write(path, { go: "" });
    const command = node("fs.readFileSync('ready')");
    assert.equal((await manager.agents.runCommand("fix", { command }, { onProgress })).exitCode, 0);
    await setup;
  });

  it("blocks removal until it is stopped, and stopping ends nobody else's process", async () => {
    const { manager, path } = await projectWithTask();
    const heard = listen();
    const running = manager.agents.runCommand(
      "fix",
      { command: node(IDLE), shownAs: "idle" },
      heard,
    );
    await eventually(() => heard.text);
    const remove = () => manager.removal.remove("fix", { task: "release", discard: true });
    await rejectsWith(remove(), "removal_blocked");

    const theirs = spawn(process.execPath, ["-e", IDLE], { cwd: path });
    try {
      assert.deepEqual(await manager.agents.stop("fix"), ["idle"]);
      await running;
      assert.equal(holderOf(Number(heard.text)), null);
      assert.ok(holderOf(theirs.pid));
    } finally {
      theirs.kill();
    }
    await eventually(() => theirs.signalCode);
    assert.equal((await remove()).status, "removed");
  });
});
