import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import type { WorktreeManager } from "../../../src/core/manager";
import { makeProject, openManager } from "../../support/manager";
import { git, read, rejectsWith, write } from "../../support/sandbox";

describe("entering and keeping", () => {
  let main: string;
  let manager: WorktreeManager;
  let path: string;
  beforeEach(async () => {
    ({ main, manager } = await makeProject());
    ({ path } = await manager.worktrees.create({ name: "fix", newTask: { subject: "Fix" } }));
  });

  it("entering starts the task and remembers where the user came from", async () => {
    assert.equal(manager.tasks.get(1).status, "pending");
    const { origin, last_entered_at, created_at } = await manager.worktrees.enter("fix");
    assert.equal(origin, main);
    assert.ok(last_entered_at >= created_at);
    assert.equal(manager.tasks.get(1).status, "in_progress");
    const { manager: inside } = await openManager(path);
    assert.equal((await inside.worktrees.enter("fix")).origin, main);
  });

  it("keeping leaves folder, branch and binding", async () => {
    write(path, { "draft.txt": "work" });
    const { status, closeout, kept_at } = await manager.worktrees.keep("fix", { reason: "Later" });
    assert.deepEqual(
      [status, closeout],
      ["kept", { action: "keep", reason: "Later", at: kept_at }],
    );
    assert.equal(read(path, "draft.txt"), "work");
    assert.equal(git(path, "branch", "--show-current"), "wt/fix");
    const task = manager.tasks.get(1);
    assert.deepEqual(
      [task.status, task.worktree, task.worktree_state, task.closeout],
      ["pending", "fix", "kept", closeout],
    );
    assert.deepEqual(
      manager.events({ limit: 2 }).events.map(({ event, task_id }) => [event, task_id]),
      [
        ["worktree.keep", 1],
        ["worktree.closeout.keep", 1],
      ],
    );
  });

  it("entering a kept worktree makes it active, and leaves a completed task completed", async () => {
    await manager.worktrees.keep("fix", { completeTask: true });
    const { status, closeout } = await manager.worktrees.enter("fix");
    assert.deepEqual([status, closeout], ["active", null]);
    assert.equal(manager.tasks.get(1).status, "completed");
  });

  it("the main checkout can be entered but not kept", async () => {
    assert.equal((await manager.worktrees.enter("app")).path, main);
    await rejectsWith(manager.worktrees.keep("app"), "main_checkout");
  });

  it("a missing worktree can be kept", async () => {
    rmSync(path, { recursive: true });
    const { status, health } = await manager.worktrees.keep("fix");
    assert.deepEqual([status, health], ["kept", "missing"]);
  });
});
