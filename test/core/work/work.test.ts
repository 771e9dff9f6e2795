import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { editLedger } from "../../support/manager";
import { eventually, git, installHook, itOnUnix, read, write } from "../../support/sandbox";
import { projectWithAgent } from "../../support/scripted-agent";
import { brief, work } from "./support";

describe("working through tasks", () => {
  it("builds each on its blockers, commits, verifies and lands nothing", async () => {
    const script = `put("job-" + id); console.log("Wrote job " + id)`;
    const { main, manager, turns } = await projectWithAgent(script, [[], [], [1, 2]]);
    const before = git(main, "rev-parse", "main");
    const tasks = await work(manager);
    assert.deepEqual(brief(tasks), ["completed", "completed", "completed"]);
    assert.ok(tasks.every(({ verified, merged }) => verified && !merged));
    assert.ok(["job-1", "job-2"].every((file) => turns(3)[0].files.includes(file)));
    const { status, summary, work: state } = manager.tasks.get(3);
    assert.deepEqual([status, summary, state], ["completed", "Wrote job 3", null]);
    assert.equal(git(main, "log", "-1", "--format=%s", "wt/job-3"), "Job 3");
    assert.equal(git(main, "rev-parse", "main"), before);
  });

  it("gives the agent a failed verify, as often as allowed", async () => {
    const script = `put("job"); id === 1 && turn === 2 ? fs.rmSync("bug") : put("bug")`;
    const { manager, turns } = await projectWithAgent(script, [[], []]);
    assert.deepEqual(brief(await work(manager)), ["completed", "needs_user: verify_failed"]);
    assert.match(turns(1)[1].prompt, /Job 1[^]*found a bug/);
    assert.deepEqual([turns(1).length, turns(2).length], [2, 3]);
  });

  itOnUnix("gives it a commit hook's refusal too", async () => {
    const script = `put("job"); turn === 1 ? put("lint") : fs.rmSync("lint")`;
    const { main, manager, turns } = await projectWithAgent(script, [[]]);
    installHook(main, "pre-commit", "if [ -e lint ]; then echo untidy; exit 1; fi");
    assert.deepEqual(brief(await work(manager)), ["completed"]);
    assert.match(turns(1)[1].prompt, /untidy/);
  });

  it("leaves to the user what fails, and holds only its dependents", async () => {
    const script = `
      if (id === 1 && turn === 1) { put("half"); process.exit(7); }
      if (id === 3) git("switch", "-c", "elsewhere");
      if (id !== 2) put("job-" + id);`;
    const { manager, turns } = await projectWithAgent(script, [[], [], [], [1], []]);
    const tasks = await work(manager);
    assert.deepEqual(brief(tasks), [
      "needs_user: agent_failed",
      "needs_user: no_changes",
      "needs_user: branch_changed",
      "blocked",
      "completed",
    ]);
    assert.deepEqual(tasks[3].waits_for, [1]);
    const { status, needs_user } = manager.tasks.get(1);
    assert.equal(status, "in_progress");
    assert.match(needs_user.message, /exit code 7/);
    assert.equal((await manager.worktrees.get("job-1")).work, "needs_user");

    assert.deepEqual(brief(await work(manager)), ["blocked"]);
    assert.deepEqual(brief(await work(manager, { ids: [4, 1] })), ["completed", "completed"]);
    assert.ok(turns(4)[0].files.includes("half"));
    await manager.tasks.complete(2);
    assert.equal(manager.tasks.get(2).needs_user, null);
    assert.equal((await manager.worktrees.get("job-2")).needs_user, null);
  });

  it("ends a turn that runs out of time", async () => {
    const { manager } = await projectWithAgent(`await until("never")`, [[]]);
    const tasks = await work(manager, { timeoutSeconds: 0.2 });
    assert.deepEqual(brief(tasks), ["needs_user: timed_out"]);
  });

  it("passes over a person's work, a stranger's code and another's claim", async () => {
    const { main, manager, turns } = await projectWithAgent(`put("job")`, [[], [], []]);
    const { path } = await manager.worktrees.create({ taskId: 1 });
    write(path, { "mine.txt": "Mine\n" });
    await manager.worktrees.create({ taskId: 2 });
    editLedger(main, ({ worktrees }) => {
      worktrees[1].pull_request = { number: 5, trusted: false };
    });
    await manager.tasks.claim(3, "someone-else");
    assert.deepEqual(brief(await work(manager, { ids: [1, 2, 3] })), [
      "passed_over: uncommitted_work",
      "passed_over: untrusted_code",
      "passed_over: task_claimed",
    ]);
    assert.deepEqual([1, 2, 3].flatMap(turns), []);
    assert.equal(git(path, "status", "--short"), "?? mine.txt");
    assert.deepEqual([manager.tasks.get(1).status, manager.tasks.get(1).owner], ["pending", null]);
  });

  it("does not commit what a person adds to a failed agent's files", async () => {
    const { manager } = await projectWithAgent(`put("half"); process.exit(1)`, [[]]);
    await work(manager);
    const { path } = await manager.worktrees.get("job-1");
    write(path, { half: "Mine\n" });
    assert.deepEqual(brief(await work(manager, { ids: [1] })), ["passed_over: uncommitted_work"]);
    assert.equal(read(path, "half"), "Mine\n");
  });

  it("goes on once a root that could not be used is mended", async () => {
    const { main, manager } = await projectWithAgent(`put("job")`, [[]], { root: "in/trees" });
    write(main, { in: "" });
    assert.equal((await work(manager))[0].outcome, "needs_user");
    assert.equal((await manager.worktrees.list()).length, 1);
    assert.equal(git(main, "branch", "--list", "wt/*"), "");
    rmSync(join(main, "in"));
    assert.deepEqual(brief(await work(manager, { ids: [1] })), ["completed"]);
  });

  it("keeps to its number of jobs, and makes the next worktree meanwhile", async () => {
    const script = `await until("go"); put("job-" + id)`;
    const { manager, open, turns } = await projectWithAgent(script, [[], [], []]);
    const running = work(manager, { jobs: 1 });
    try {
      await eventually(() => turns(1).length && manager.tasks.get(2).worktree);
      const states = manager.tasks.list().map(({ status, work }) => [status, work]);
      assert.deepEqual(states, [
        ["in_progress", "agent"],
        ["pending", null],
        ["pending", null],
      ]);
    } finally {
      open("go");
    }
    assert.deepEqual(brief(await running), ["completed", "completed", "completed"]);
  });
});
