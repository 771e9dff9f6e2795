import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, read, write } from "../../support/sandbox";
import { lines } from "../integration/scenario";
import { makeBlockers } from "./support";

/** Task 1 with three attempts, each of which has committed another first line. */
async function makeAttempts() {
  const scenario = await makeBlockers();
  const { manager } = scenario;
  await manager.tasks.add({ subject: "Fix" });
  const paths: string[] = [];
  for (const attempt of [1, 2, 3]) {
    const { path } = await manager.worktrees.create({ taskId: 1, attempt });
    commit(path, { "a.txt": lines({ 0: `way ${attempt}` }) }, `Way ${attempt}`);
    paths.push(path);
  }
  const names = async () => (await manager.attempts.compare(1)).map(({ name }) => name);
  return { ...scenario, paths, names, attempts: manager.attempts };
}

const ALL = ["fix-attempt-1", "fix-attempt-2", "fix-attempt-3"];

describe("attempts at a task", () => {
  it("are not bound, start on the blockers' work, and know their task", async () => {
    const { manager, done } = await makeBlockers();
    await done("api", { "api.txt": "api\n" });
    await manager.tasks.add({ subject: "Page", blockedBy: [1] });
    const request = { taskId: 2, attempt: 1 };
    const first = await manager.worktrees.create(request);
    const second = await manager.worktrees.create({ ...request, attempt: 2 });
    assert.deepEqual([first.task_id, first.attempt_of, second.parents], [null, 2, ["api"]]);
    assert.equal(read(second.path, "api.txt"), "api\n");
    assert.equal((await manager.worktrees.create(request)).existed, true);
    const { worktree, attempts } = manager.tasks.get(2);
    assert.deepEqual([worktree, attempts], [null, ["page-attempt-1", "page-attempt-2"]]);
    assert.equal((await manager.setup.variables(first.name)).WTASK_TASK_ID, "2");
  });

  it("conflict with other worktrees, but not with each other", async () => {
    const { integration, committed } = await makeAttempts();
    assert.deepEqual((await integration.conflicts()).conflicts, []);
    await committed("other", { "a.txt": lines({ 0: "other" }) });
    const pairs = (await integration.conflicts()).conflicts.map(({ a, b }) => [a, b].sort());
    assert.deepEqual(
      pairs.sort(),
      ALL.map((name) => [name, "other"]),
    );
  });

  it("are compared by size and verification, and one that cannot be read is unknown", async () => {
    const { attempts, paths, integration, configure } = await makeAttempts();
    configure({ verify: ["git grep --quiet way.1"] });
    write(paths[1], { "b.txt": "1\n2\n" });
    await integration.verify(ALL[0]);
    await assert.rejects(integration.verify(ALL[1]), { code: "verify_failed" });
    rmSync(paths[2], { recursive: true });
    assert.deepEqual(
      (await attempts.compare(1)).map((it) => [
        it.files,
        it.insertions,
        it.deletions,
        it.uncommitted,
        it.verified,
      ]),
      [
        [1, 1, 1, 0, "passed"],
        [2, 3, 1, 1, "failed"],
        [null, null, null, null, "none"],
      ],
    );
  });

  it("keep the task from being deleted, given another worktree, or merged around", async () => {
    const { manager, integration } = await makeAttempts();
    await assert.rejects(manager.tasks.remove(1), { code: "task_has_attempts" });
    await assert.rejects(manager.worktrees.create({ taskId: 1 }), { code: "task_has_attempts" });
    await assert.rejects(integration.integrate([ALL[0]]), { code: "attempt_not_chosen" });
  });
});

describe("choosing an attempt", () => {
  it("binds it and trashes the rest, and one undo brings all back", async () => {
    const { manager, attempts, paths, names } = await makeAttempts();
    const before = manager.tasks.get(1);
    const { task, removed, error } = await attempts.choose(ALL[1]);
    assert.deepEqual(
      [task.worktree, task.status, task.attempts, removed, error],
      [ALL[1], "in_progress", [], [ALL[0], ALL[2]], null],
    );
    assert.deepEqual(paths.map(existsSync), [false, true, false]);

    await manager.tasks.complete(1);
    assert.deepEqual((await attempts.undoChoice()).restored, [ALL[0], ALL[2]]);
    assert.deepEqual({ ...manager.tasks.get(1), updated_at: 0 }, { ...before, updated_at: 0 });
    assert.deepEqual(await names(), ALL);
    assert.equal(read(paths[2], "a.txt"), lines({ 0: "way 3" }));
    await assert.rejects(attempts.undoChoice(), { code: "nothing_to_undo" });
  });

  it("changes nothing while another has uncommitted work or is locked", async () => {
    const { main, manager, attempts, paths, names } = await makeAttempts();
    write(paths[2], { "notes.txt": "mine" });
    await assert.rejects(attempts.choose(ALL[0]), { code: "work_at_risk" });
    git(main, "worktree", "lock", paths[2]);
    await assert.rejects(attempts.choose(ALL[0], { discard: true }), { code: "removal_blocked" });
    assert.deepEqual([manager.tasks.get(1).worktree, await names()], [null, ALL]);

    git(main, "worktree", "unlock", paths[2]);
    await attempts.choose(ALL[0], { discard: true });
    await attempts.undoChoice(ALL[0]);
    assert.equal(read(paths[2], "notes.txt"), "mine");
  });

  it("spares work that came after the approval, and goes on when it is repeated", async () => {
    const { manager, attempts, paths, names } = await makeAttempts();
    const approved = await manager.removal.plan(await attempts.others(ALL[0]));
    write(paths[1], { "late.txt": "" });
    const { removed, error } = await attempts.choose(ALL[0], { approved });
    assert.deepEqual([removed, error.code], [[ALL[2]], "work_at_risk"]);

    rmSync(join(paths[1], "late.txt"));
    assert.deepEqual((await attempts.choose(ALL[0])).removed, [ALL[1]]);
    await attempts.undoChoice();
    assert.deepEqual(await names(), ALL);
  });

  it("can go over to a restored attempt, and back", async () => {
    const { manager, attempts, names, integration } = await makeAttempts();
    await attempts.choose(ALL[0]);
    await manager.tasks.complete(1);
    await manager.removal.restore(ALL[2]);
    assert.deepEqual((await integration.conflicts()).conflicts, []);
    const { task } = await attempts.choose(ALL[2]);
    assert.deepEqual(
      [task.worktree, task.status, await names()],
      [ALL[2], "in_progress", [ALL[2]]],
    );

    const undone = (await attempts.undoChoice()).task;
    assert.deepEqual([undone.worktree, undone.status], [ALL[0], "completed"]);
    assert.deepEqual(await names(), [ALL[0], ALL[2]]);
  });

  it("stays until an undo can bring every attempt back", async () => {
    const { manager, attempts, paths, names } = await makeAttempts();
    await attempts.choose(ALL[0]);
    write(paths[1], { "in-the-way.txt": "" });
    const { task, restored, error } = await attempts.undoChoice();
    assert.deepEqual([task.worktree, restored, error !== null], [ALL[0], [ALL[2]], true]);
    rmSync(paths[1], { recursive: true });
    await attempts.undoChoice();
    assert.deepEqual([manager.tasks.get(1).worktree, await names()], [null, ALL]);
  });

  it("passes only the chosen work on to dependents and main, and is then final", async () => {
    const { main, manager, attempts, integration, start } = await makeAttempts();
    await attempts.choose(ALL[1]);
    await manager.tasks.complete(1);
    assert.equal(read((await start("next", [1])).path, "a.txt"), lines({ 0: "way 2" }));
    await integration.integrate([ALL[1]]);
    assert.equal(read(main, "a.txt"), lines({ 0: "way 2" }));
    await assert.rejects(attempts.undoChoice(), { code: "task_completed" });
    await manager.removal.restore(ALL[0]);
    await assert.rejects(attempts.choose(ALL[0]), { code: "task_completed" });
  });

  it("leaves alone what is no attempt, or has gone to another task", async () => {
    const { manager, attempts, names } = await makeAttempts();
    await manager.worktrees.create({ name: "plain" });
    await assert.rejects(attempts.choose("plain"), { code: "not_an_attempt" });
    await manager.tasks.bind(1, "plain");
    await assert.rejects(attempts.choose(ALL[0]), { code: "task_bound" });
    await manager.tasks.unbind(1);
    await manager.tasks.bind((await manager.tasks.add({ subject: "Other" })).id, ALL[2]);
    assert.deepEqual((await attempts.choose(ALL[0])).removed, [ALL[1]]);
    assert.deepEqual([await names(), manager.tasks.get(2).worktree], [[ALL[0]], ALL[2]]);
  });
});
