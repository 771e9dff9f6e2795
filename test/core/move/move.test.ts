import assert from "node:assert/strict";
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { assertSound, projectWithSubmodule, projectWithWork, STATUS } from "../../support/upkeep";

describe("move", () => {
  it("takes the work and the task along", async () => {
    const { manager, path } = await projectWithWork();
    const to = join(temporaryFolder(), "deep", "新 (place)");
    const moved = await manager.upkeep.move("fix", to);
    assert.deepEqual([moved.name, moved.path, moved.task_id, moved.health], ["fix", to, 1, "ok"]);
    assert.equal(git(to, "status", "--short"), STATUS);
    assert.ok(!existsSync(path));
    await assertSound(manager);
  });

  it("keeps submodules working", async () => {
    const { manager } = await projectWithSubmodule();
    const to = join(temporaryFolder(), "a", "b", "c");
    await manager.upkeep.move("fix", to);
    assert.equal(git(join(to, "libs/one"), "status", "--short"), "?? inner.txt");
    assert.equal(git(to, "status", "--porcelain"), " M libs/one");
  });

  it("goes to another disk", async function () {
    const { manager, path } = await projectWithWork();
    if (!existsSync("/dev/shm") || statSync("/dev/shm").dev === statSync(path).dev) this.skip();
    const to = join(temporaryFolder("/dev/shm"), "fix");
    await manager.upkeep.move("fix", to);
    assert.equal(git(to, "status", "--short"), STATUS);
    assert.deepEqual(readdirSync(dirname(to)), ["fix"]);
    assert.deepEqual(
      readdirSync(dirname(path)).filter((name) => name !== ".wtask"),
      [],
    );
  });

  it("leaves the main checkout clean when it moves in there", async () => {
    const { manager, main } = await projectWithWork();
    await manager.upkeep.move("fix", "inside");
    assert.equal(git(main, "status", "--short"), "");
  });

  it("refuses a taken place, a locked worktree and the main checkout", async () => {
    const { manager, main, path } = await projectWithWork();
    const taken = temporaryFolder();
    write(taken, { "mine.txt": "mine" });
    await rejectsWith(manager.upkeep.move("fix", taken), "path_taken");
    await rejectsWith(manager.upkeep.move("fix", join(path, "sub")), "invalid_path");
    await rejectsWith(manager.upkeep.move(main, join(taken, "new")), "main_checkout");
    await manager.upkeep.lock("fix", "On a stick");
    await rejectsWith(manager.upkeep.move("fix", join(taken, "new")), "worktree_locked", /stick/);
    assert.equal(read(taken, "mine.txt"), "mine");
    assert.equal(git(path, "status", "--short"), STATUS);
    await assertSound(manager);
  });
});

describe("rename", () => {
  it("renames the folder and the branch, and frees the old name", async () => {
    const { manager, path } = await projectWithWork();
    const renamed = await manager.upkeep.rename("fix", "feature/login");
    assert.equal(renamed.path, join(dirname(path), "feature+login"));
    assert.equal(git(renamed.path, "branch", "--show-current"), "feature/login");
    assert.equal(git(renamed.path, "status", "--short"), STATUS);
    assert.equal((await manager.tasks.get(1)).worktree, "feature/login");
    assert.equal((await manager.worktrees.create({ name: "fix" })).existed, false);
    await assertSound(manager);
  });

  it("keeps the name of a published branch", async () => {
    const { manager, main } = await projectWithWork();
    git(main, "update-ref", "refs/remotes/origin/wt/fix", "wt/fix");
    assert.equal((await manager.upkeep.rename("fix", "other")).branch, "wt/fix");
  });

  it("keeps the branch's name, and says so, if git will not rename it", async () => {
    const { manager, main, warnings } = await projectWithWork();
    write(main, { ".git/refs/heads/wt/other.lock": "" });
    const renamed = await manager.upkeep.rename("fix", "other");
    assert.deepEqual([renamed.name, renamed.branch, renamed.health], ["other", "wt/fix", "ok"]);
    assert.match(warnings.join(), /keeps its name/);
    assert.equal(git(renamed.path, "status", "--short"), STATUS);
  });

  it("only names another tool's worktree", async () => {
    const { manager, main } = await projectWithWork();
    const path = join(dirname(main), "theirs");
    git(main, "worktree", "add", path);
    const renamed = await manager.upkeep.rename("theirs", "review");
    assert.deepEqual([renamed.name, renamed.path, renamed.branch], ["review", path, "theirs"]);
  });

  it("refuses a bad name, a taken name and a leftover branch", async () => {
    const { manager, main } = await projectWithWork();
    await manager.worktrees.create({ name: "other" });
    git(main, "branch", "wt/left");
    await rejectsWith(manager.upkeep.rename("fix", "--force"), "invalid_name");
    await rejectsWith(manager.upkeep.rename("fix", "Other"), "name_taken");
    await rejectsWith(manager.upkeep.rename("fix", "left"), "branch_exists");
    assert.equal((await manager.worktrees.get("fix")).branch, "wt/fix");
  });

  it("says beforehand what it would refuse", async () => {
    const { manager, main } = await projectWithWork();
    const { upkeep } = manager;
    await manager.worktrees.create({ name: "other" });
    git(main, "branch", "wt/left");
    assert.equal(await upkeep.renameProblem("fix", "free"), null);
    assert.match(await upkeep.renameProblem("fix", "other"), /"other" already exists/);
    assert.match(await upkeep.renameProblem("fix", "left"), /"wt\/left" already exists/);

    await upkeep.checkRelocatable("fix", "rename");
    await upkeep.lock("fix");
    await assert.rejects(upkeep.checkRelocatable("fix", "rename"), /locked/);
    // Another tool's folder keeps its name, so only a move is stopped.
    git(main, "worktree", "add", "--lock", join(dirname(main), "theirs"));
    await upkeep.checkRelocatable("theirs", "rename");
    await assert.rejects(upkeep.checkRelocatable("theirs", "move"), /locked/);
  });
});
