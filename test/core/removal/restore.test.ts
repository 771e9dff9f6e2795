import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { makeProject, openManager } from "../../support/manager";
import { commit, git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { addSubmodules, collectGarbage, diverge, entryOf, gitStops, makeScene } from "./scenario";
import { stateOf } from "./scenario";

describe("restore", () => {
  it("makes a deleted branch again", async () => {
    const { main, manager, path } = await makeScene();
    commit(path, { "a.txt": "work\n" });
    const before = stateOf(path);
    await manager.removal.remove("fix");
    await manager.removal.compactTrash();
    git(main, "branch", "-D", "wt/fix");
    collectGarbage(main);
    await manager.removal.restore("fix");
    assert.deepEqual(stateOf(path), before);
    assert.deepEqual(await manager.removal.trash(), []);
    assert.equal(git(main, "for-each-ref", "refs/wtask*"), "");
  });

  it("clears git's locks from the record, and keeps another tool's", async () => {
    const { manager, path } = await makeScene();
    const gitDir = git(path, "rev-parse", "--absolute-git-dir");
    write(gitDir, { "tool.lock/owner": "me" });
    await manager.removal.remove("fix");
    write(await entryOf(manager), { "git/HEAD.lock": "" });
    await manager.removal.restore("fix");
    assert.equal(read(gitDir, "tool.lock", "owner"), "me");
    assert.ok(!fs.existsSync(join(gitDir, "HEAD.lock")));
  });

  it("never resets a branch that has moved", async () => {
    const { main, manager, path } = await makeScene();
    const tip = commit(path, { "a.txt": "work\n" });
    await manager.removal.remove("fix");
    git(main, "branch", "--force", "wt/fix", "main");
    const { branch, head } = await manager.removal.restore("fix");
    assert.deepEqual([branch, head], ["wt/fix-2", tip]);
    assert.equal(git(main, "rev-parse", "wt/fix"), git(main, "rev-parse", "main"));
    assert.equal(git(path, "status", "--porcelain"), "");
  });

  it("gives a paused rebase a branch to end on", async () => {
    const { main, manager, path } = await makeScene();
    diverge(path);
    gitStops(path, "rebase", "side");
    await manager.removal.remove("fix", { discard: true });
    git(main, "branch", "--force", "wt/fix", "main");
    collectGarbage(main);
    await manager.removal.restore("fix");
    git(path, "rebase", "--abort");
    assert.deepEqual(
      [git(path, "branch", "--show-current"), read(path, "a.txt")],
      ["wt/fix-2", "ours\n"],
    );
  });

  it("takes another name when its own is in use, with working submodules", async () => {
    const { manager, path } = await makeScene(addSubmodules);
    git(path, "submodule", "update", "--init", "--recursive");
    write(path, { "lib/deep/deep.txt": "edited\n" });
    await manager.removal.remove("fix", { discard: true });
    await manager.worktrees.create({ name: "fix", branch: "wt/fix" });
    git(path, "submodule", "update", "--init", "--recursive");
    const files = join(await entryOf(manager), "files");
    for (const checkout of ["", "lib", "lib/deep"]) gitStops(join(files, checkout), "status");
    const newer = stateOf(path);

    await assert.rejects(manager.removal.restore("fix"), {
      code: "name_taken",
      hint: /--as fix-2/,
    });
    await manager.removal.compactTrash();
    const old = await manager.removal.restore("fix", { as: "old" });
    assert.deepEqual([old.name, old.branch, old.health], ["old", "wt/old", "ok"]);
    assert.equal(git(join(old.path, "lib", "deep"), "status", "--porcelain"), " M deep.txt");
    assert.equal(git(old.path, "status", "--porcelain"), " M lib");
    assert.deepEqual(stateOf(path), newer);
  });

  it("overwrites nothing that has appeared at the old path", async () => {
    const { manager, path } = await makeScene();
    await manager.removal.remove("fix");
    write(path, { "a.txt": "someone else's" });
    await rejectsWith(manager.removal.restore("fix"), "path_taken");
    assert.equal(read(path, "a.txt"), "someone else's");
  });

  it("names the cause when there is nothing to restore", async () => {
    const { manager } = await makeScene();
    await rejectsWith(manager.removal.restore("nope"), "worktree_not_found");
    await rejectsWith(manager.removal.restore("fix"), "not_removed");
    await manager.removal.remove("fix");
    await rejectsWith(manager.removal.restore("fix", { as: "../x" }), "invalid_name");
    await manager.removal.emptyTrash("fix");
    await rejectsWith(manager.removal.restore("fix"), "not_in_trash");
  });

  it("follows a repository that has moved together with its worktrees", async () => {
    const { main, manager } = await makeScene();
    await manager.removal.remove("fix");
    const moved = join(temporaryFolder(), "moved");
    fs.renameSync(dirname(main), moved);
    const { path, health } = await (
      await openManager(join(moved, "app"))
    ).manager.removal.restore("fix");
    assert.deepEqual([path, health], [join(moved, "app.worktrees", "fix"), "ok"]);
  });

  for (const format of ["--object-format=sha256", "--ref-format=reftable"]) {
    it(`brings back a paused cherry-pick under ${format}`, async function () {
      try {
        git(temporaryFolder(), "init", format);
      } catch {
        this.skip();
      }
      const { main, manager, path } = await makeScene(undefined, format);
      diverge(path);
      gitStops(path, "cherry-pick", "side~");
      git(path, "branch", "-D", "side");
      const before = stateOf(path);
      await rejectsWith(manager.removal.remove("fix"), "work_at_risk", /cherry-pick/);
      await manager.removal.remove("fix", { discard: true });
      await manager.removal.compactTrash();
      assert.ok(!fs.existsSync(join(await entryOf(manager), "files", "src", "b.txt")));
      collectGarbage(main);
      await manager.removal.restore("fix");
      assert.deepEqual(stateOf(path), before);
    });
  }

  it("works across disks", async function () {
    const { main, manager } = await makeScene(addSubmodules);
    if (!fs.existsSync("/dev/shm") || fs.statSync("/dev/shm").dev === fs.statSync(main).dev)
      this.skip();
    const path = join(temporaryFolder("/dev/shm"), "far");
    git(main, "worktree", "add", path);
    git(path, "submodule", "update", "--init");
    write(path, { "n.txt": "new", "lib/lib.txt": "edited" });
    fs.chmodSync(join(path, "n.txt"), 0o600);
    fs.symlinkSync("n.txt", join(path, "link"));
    const before = stateOf(path);
    await manager.removal.remove("far", { discard: true });
    assert.deepEqual(fs.readdirSync(dirname(path)), []);
    await manager.removal.compactTrash();
    await manager.removal.restore("far");
    assert.deepEqual(stateOf(path), before);
    assert.deepEqual(fs.readdirSync(dirname(path)), ["far"]);
  });
});

describe("removal and the task", () => {
  async function withTask() {
    const { manager } = await makeProject();
    await manager.worktrees.create({ name: "fix", newTask: { subject: "Fix login" } });
    await manager.tasks.claim(1, "agent");
    const task = async () => {
      const { status, owner, worktree, last_worktree } = await manager.tasks.get(1);
      return [status, owner, worktree, last_worktree];
    };
    return { manager, task };
  }

  it("needs an unfinished task settled, and a restore undoes that", async () => {
    const { manager, task } = await withTask();
    await manager.worktrees.keep("fix", { reason: "Later" });
    await rejectsWith(manager.removal.remove("fix", { discard: true }), "task_unfinished");
    for (const [choice, ...state] of [
      ["release", "pending", null],
      ["complete", "completed", "agent"],
    ] as const) {
      await manager.removal.remove("fix", { task: choice });
      assert.deepEqual(await task(), [...state, null, "fix"]);
      const { status, closeout, removed_at } = await manager.removal.restore("fix");
      assert.deepEqual([status, closeout.reason, removed_at], ["kept", "Later", null]);
      assert.deepEqual(await task(), ["in_progress", "agent", "fix", "fix"]);
    }
  });

  it("leaves what has happened to the task since", async () => {
    const { manager, task } = await withTask();
    await manager.removal.remove("fix", { task: "release" });
    await manager.tasks.complete(1);
    await manager.removal.restore("fix");
    assert.deepEqual(await task(), ["completed", null, "fix", "fix"]);

    await manager.removal.remove("fix");
    await manager.tasks.reopen(1);
    await manager.worktrees.create({ name: "again", taskId: 1 });
    assert.equal((await manager.removal.restore("fix")).task_id, null);
    assert.deepEqual(await task(), ["pending", null, "again", "again"]);
  });
});
