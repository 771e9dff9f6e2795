import assert from "node:assert/strict";
import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { openManager } from "../../support/manager";
import { git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import {
  assertSound,
  namesOf,
  projectWithSubmodule,
  projectWithWork,
  STATUS,
} from "../../support/upkeep";

describe("repair", () => {
  it("finds a folder that was renamed in place", async () => {
    const { manager, path } = await projectWithWork();
    renameSync(path, `${path}-old`);
    const [repaired] = (await manager.upkeep.repair()).repaired;
    assert.deepEqual([repaired.name, repaired.path, repaired.task_id], ["fix", `${path}-old`, 1]);
    await assertSound(manager);
  });

  it("follows a folder that went far away once it is told where", async () => {
    const { manager, path } = await projectWithWork();
    const to = join(temporaryFolder(), "far");
    renameSync(path, to);
    assert.deepEqual(namesOf((await manager.upkeep.repair()).remaining), ["fix"]);
    assert.deepEqual(namesOf((await manager.upkeep.repair(to)).repaired), ["fix"]);
    assert.equal(git(to, "status", "--short"), STATUS);
    await assertSound(manager);
  });

  it("follows a renamed repository, with submodules", async () => {
    const { main, path } = await projectWithSubmodule();
    renameSync(main, `${main}2`);
    const { manager } = await openManager(`${main}2`);
    assert.deepEqual(namesOf((await manager.upkeep.repair()).repaired), ["fix"]);
    assert.equal(git(join(path, "libs/one"), "status", "--short"), "?? inner.txt");
  });

  it("follows a repository that moved together with its worktrees", async () => {
    const { main } = await projectWithWork();
    const parent = join(temporaryFolder(), "new");
    renameSync(dirname(main), parent);
    const { manager } = await openManager(join(parent, "app"));
    await manager.upkeep.repair();
    assert.equal(git(join(parent, "app.worktrees", "fix"), "status", "--short"), STATUS);
    await assertSound(manager);
  });

  it("in a copy, takes the copied worktree and never the original's", async () => {
    const { main, path, manager: original } = await projectWithWork();
    const link = read(path, ".git");
    const parent = temporaryFolder();
    cpSync(main, join(parent, "app"), { recursive: true });
    const { manager } = await openManager(join(parent, "app"));
    assert.deepEqual((await manager.upkeep.repair()).repaired, []);
    await rejectsWith(manager.upkeep.repair(path), "not_a_worktree");

    const copy = join(parent, "app.worktrees", "fix");
    cpSync(path, copy, { recursive: true });
    assert.equal((await manager.upkeep.repair()).repaired[0].path, copy);
    assert.equal(read(path, ".git"), link);
    await assertSound(original);
  });

  for (const [lost, file] of [
    ["the folder's link", (_main, path) => join(path, ".git")],
    ["git's link back", (main) => join(main, ".git/worktrees/fix/gitdir")],
  ] as const) {
    it(`restores ${lost}, and keeps the index`, async () => {
      const { manager, main, path } = await projectWithWork();
      rmSync(file(main, path));
      assert.deepEqual(namesOf((await manager.upkeep.repair()).repaired), ["fix"]);
      assert.equal(git(path, "status", "--short"), STATUS);
      await assertSound(manager);
    });
  }

  it("registers a worktree again that git pruned while it was away", async () => {
    const { manager, main, path } = await projectWithWork();
    renameSync(path, `${path}-away`);
    git(main, "worktree", "prune");
    renameSync(`${path}-away`, path);
    const [repaired] = (await manager.upkeep.repair()).repaired;
    assert.deepEqual([repaired.branch, repaired.task_id], ["wt/fix", 1]);
    assert.equal(git(path, "status", "--short"), "?? notes.txt\n?? staged.txt");
    await assertSound(manager);
  });

  it("does not take over a new folder at the place of a worktree that git removed", async () => {
    const { manager, main, path } = await projectWithWork();
    git(main, "worktree", "remove", "--force", path);
    write(path, { "unrelated.txt": "" });
    assert.deepEqual((await manager.upkeep.repair()).repaired, []);
  });

  it("leaves an empty mount point, a copy and a stranger's folder alone", async () => {
    const { manager, path } = await projectWithWork();
    cpSync(path, `${path}-copy`, { recursive: true });
    await rejectsWith(manager.upkeep.repair(`${path}-copy`), "worktree_copied");
    await rejectsWith(manager.upkeep.repair(temporaryFolder()), "not_a_worktree");
    for (const folder of [path, `${path}-copy`]) rmSync(folder, { recursive: true });
    mkdirSync(path);
    assert.deepEqual(namesOf((await manager.upkeep.repair()).remaining), ["fix"]);
  });
});
