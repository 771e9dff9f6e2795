import assert from "node:assert/strict";
import type { WorktreeManager } from "../../../src/core/manager";
import { makeProject } from "../../support/manager";
import { git, rejectsWith } from "../../support/sandbox";

describe("tasks", () => {
  let main: string;
  let manager: WorktreeManager;
  let tasks: WorktreeManager["tasks"];
  beforeEach(async () => {
    ({ main, manager } = await makeProject());
    ({ tasks } = manager);
    await tasks.add({ subject: "First" });
    await tasks.add({ subject: "Second" });
  });

  const stateOf = ({ status, owner }) => [status, owner];

  it("start pending, with null for what is unset", () => {
    const { created_at, updated_at, ...rest } = tasks.get(1);
    assert.ok(created_at > 1e9 && created_at < 1e10 && updated_at >= created_at);
    assert.deepEqual(rest, {
      id: 1,
      subject: "First",
      description: null,
      status: "pending",
      owner: null,
      blocked_by: [],
      worktree: null,
      worktree_state: "unbound",
      last_worktree: null,
      attempts: [],
      closeout: null,
      integration: null,
      issue: null,
      notes: [],
      work: null,
      needs_user: null,
      summary: null,
    });
  });

  it("refuse bad input and stay as they were", async () => {
    const before = tasks.list();
    await rejectsWith(tasks.add({ subject: " \n" }), "empty_subject");
    await rejectsWith(tasks.add({ subject: "x".repeat(1001) }), "text_too_long", /subject.*1000/);
    await rejectsWith(tasks.add({ subject: "x", blockedBy: [9] }), "task_not_found", /#9/);
    await rejectsWith(tasks.edit(1, { description: "x".repeat(100_001) }), "text_too_long");
    await rejectsWith(tasks.claim(1, ""), "empty_owner");
    await rejectsWith(tasks.complete(9), "task_not_found");
    assert.deepEqual(tasks.list(), before);
  });

  it("change only the fields that are given", async () => {
    await tasks.edit(2, { description: "Details", blockedBy: [1, 1] });
    const { subject, description, blocked_by } = await tasks.edit(2, { subject: "Renamed" });
    assert.deepEqual([subject, description, blocked_by], ["Renamed", "Details", [1]]);
    assert.equal((await tasks.edit(2, { description: "" })).description, null);
  });

  it("have one owner at a time", async () => {
    assert.deepEqual(stateOf(await tasks.claim(1, "ann")), ["in_progress", "ann"]);
    assert.deepEqual(stateOf(await tasks.claim(1, "ann")), ["in_progress", "ann"]);
    await rejectsWith(tasks.claim(1, "bob"), "task_claimed", /ann/);
    await rejectsWith(tasks.remove(1), "task_claimed");
    assert.deepEqual(stateOf(await tasks.release(1)), ["pending", null]);
    assert.deepEqual(stateOf(await tasks.claim(1, "bob")), ["in_progress", "bob"]);
  });

  it("stay completed when released, until they are reopened", async () => {
    await tasks.claim(1, "ann");
    await tasks.complete(1);
    assert.deepEqual(stateOf(await tasks.release(1)), ["completed", null]);
    await rejectsWith(tasks.claim(1, "bob"), "task_completed");
    assert.deepEqual(stateOf(await tasks.reopen(1)), ["pending", null]);
    assert.deepEqual(
      manager.events({ limit: 20, taskId: 1 }).events.map(({ event }) => event),
      ["task.created", "task.claimed", "task.completed", "task.released", "task.reopened"],
    );
  });

  it("wait for their blockers, but never in a cycle", async () => {
    await tasks.edit(2, { blockedBy: [1] });
    await tasks.add({ subject: "Third", blockedBy: [2] });
    await rejectsWith(tasks.edit(1, { blockedBy: [3] }), "task_cycle");
    await rejectsWith(tasks.edit(1, { blockedBy: [1] }), "task_cycle");
    await rejectsWith(tasks.claim(2, "ann"), "task_blocked", /#1/);
    await tasks.complete(1);
    assert.equal((await tasks.claim(2, "ann")).owner, "ann");
  });

  it("once deleted, block nothing and never give their id away", async () => {
    await tasks.edit(1, { blockedBy: [2] });
    await tasks.remove(2);
    assert.deepEqual(tasks.get(1).blocked_by, []);
    assert.equal((await tasks.add({ subject: "Third" })).id, 3);
  });

  it("say beforehand why they cannot be deleted, and which they cannot wait for", async () => {
    assert.equal(tasks.obstacleToRemove(1), null);
    await manager.worktrees.create({ name: "a", taskId: 1 });
    assert.match(tasks.obstacleToRemove(1).message, /while it has the worktree "a"/);
    await tasks.claim(2, "ada");
    assert.match(tasks.obstacleToRemove(2).message, /claimed by ada/);

    await tasks.edit(2, { blockedBy: [1] });
    await tasks.add({ subject: "Third", blockedBy: [2] });
    assert.deepEqual([tasks.waitingFor(1), tasks.waitingFor(3)], [[2, 3], []]);
  });

  it("are bound one to one", async () => {
    await manager.worktrees.create({ name: "a" });
    await manager.worktrees.create({ name: "b" });
    const bound = await tasks.bind(1, "a");
    assert.deepEqual([bound.worktree, bound.worktree_state], ["a", "active"]);
    assert.equal((await tasks.bind(1, "a")).worktree, "a");
    await rejectsWith(tasks.bind(1, "b"), "task_bound");
    await rejectsWith(tasks.bind(2, "a"), "worktree_occupied");
    await rejectsWith(tasks.bind(2, main), "main_checkout");
    await rejectsWith(tasks.remove(1), "task_bound");
    await tasks.complete(2);
    await rejectsWith(tasks.bind(2, "b"), "task_completed");
  });

  it("are unbound only while unclaimed, and can be bound anew", async () => {
    await manager.worktrees.create({ name: "a", taskId: 1 });
    await tasks.claim(1, "ann");
    await rejectsWith(tasks.unbind(1), "task_claimed");
    await tasks.release(1);
    const { worktree, worktree_state, last_worktree } = await tasks.unbind(1);
    assert.deepEqual([worktree, worktree_state, last_worktree], [null, "unbound", "a"]);
    await tasks.bind(2, "a");
    git(main, "worktree", "add", "../theirs");
    assert.equal((await tasks.bind(1, "theirs")).worktree, "theirs");
  });
});
