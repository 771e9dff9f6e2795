import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { userInfo } from "node:os";
import { makeProject } from "../../support/manager";
import { commit, rejectsWith, write } from "../../support/sandbox";
import { configure, node } from "../agents/support";

/** Task 2 waits for task 1. Both have a worktree, and task 3, which also waits, has none. */
async function blocked() {
  const project = await makeProject();
  const { tasks, worktrees } = project.manager;
  configure(project.main, { agents: { bot: node("") } });
  const first = await worktrees.create({ name: "first", newTask: { subject: "First" } });
  await worktrees.create({ name: "second", newTask: { subject: "Second", blockedBy: [1] } });
  await tasks.add({ subject: "Third", blockedBy: [1] });
  return { ...project, ...project.manager, first: first.path };
}

describe("starting a task", () => {
  it("is refused in every way while it is blocked, and nothing is made", async () => {
    const { tasks, agents, workflows, worktrees } = await blocked();
    for (const start of [
      () => tasks.claim(2, "ann"),
      () => agents.claimNext("ann", 2),
      () => agents.updateTask(2, { status: "in_progress" }),
      () => agents.startAgent("second", "bot"),
      () => workflows.readyForAgent({ taskId: 3, agent: "bot" }),
      () => workflows.isolate({ taskId: 3, command: node("") }),
    ])
      await rejectsWith(start(), "task_blocked", /is blocked by #1\./);
    assert.deepEqual([...new Set(tasks.list().map(({ status }) => status))], ["pending"]);
    assert.equal((await worktrees.list()).length, 3);
  });

  it("lets anyone enter a blocked task's worktree, and starts it only if they insist", async () => {
    const { tasks, worktrees, warnings } = await blocked();
    await worktrees.enter("second");
    assert.equal(tasks.get(2).status, "pending");
    assert.deepEqual(warnings.splice(0), ["Task #2 is blocked by #1. It stays pending."]);
    await worktrees.enter("second", undefined, { anyway: true });
    await worktrees.enter("second");
    assert.deepEqual([tasks.get(2).status, warnings], ["in_progress", []]);
  });

  it("respects another's claim, and knows the caller's and the agent's own", async () => {
    const { tasks, agents, worktrees, warnings } = await blocked();
    await tasks.claim(1, "ann");
    await rejectsWith(agents.startAgent("first", "bot"), "task_claimed", /claimed by ann/);
    await worktrees.enter("first");
    assert.deepEqual(warnings.splice(0), ["Task #1 is claimed by ann."]);
    await agents.startAgent("first", "bot", {}, { owner: "ann" });
    await agents.startAgent("first", "bot", {}, { anyway: true });
    assert.equal(tasks.get(1).owner, "ann");
    for (const owner of ["bot", userInfo().username]) {
      assert.equal((await tasks.claim(1, owner, true)).owner, owner);
      assert.equal((await agents.startAgent("first", "bot")).exitCode, 0);
    }
  });
});

describe("completing a task", () => {
  it("tells of uncommitted work in every way, and of who will miss it", async () => {
    const { tasks, agents, worktrees, warnings, first } = await blocked();
    write(first, { "late.txt": "" });
    for (const complete of [
      () => tasks.complete(1),
      () => agents.completeClaim("ann"),
      () => agents.updateTask(1, { status: "completed" }),
      () => worktrees.keep("first", { completeTask: true }),
    ]) {
      await tasks.claim(1, "ann");
      await complete();
      assert.match(warnings.splice(0).join(), /"first" has uncommitted work: late\.txt.*#2, #3/);
      await tasks.reopen(1);
    }
    commit(first, {});
    await tasks.complete(1);
    assert.deepEqual(warnings, []);
  });

  it("tells of it again when a task starts without it", async () => {
    const { tasks, worktrees, warnings, first } = await blocked();
    await tasks.complete(1);
    write(first, { "late.txt": "" });
    for (const start of [() => tasks.claim(2, "ann"), () => worktrees.create({ taskId: 3 })]) {
      await start();
      assert.match(warnings.splice(0).join(), /"first" has uncommitted work: late\.txt/);
    }
  });

  it("does not take a folder that is gone for a clean one", async () => {
    const { tasks, warnings, first } = await blocked();
    rmSync(first, { recursive: true });
    assert.equal((await tasks.complete(1)).status, "completed");
    assert.match(warnings.join(), /could not be read/);
  });
});
