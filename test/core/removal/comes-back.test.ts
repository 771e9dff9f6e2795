import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { commit, git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { wtask } from "../../support/wtask";
import { configure, makeScene, type Scene } from "./scenario";

async function deleteBranch({ manager: { upkeep } }: Scene) {
  await upkeep.deleteBranch(await upkeep.planBranchDeletion("fix"), { discard: true });
}

describe("the temporary folder", () => {
  async function withDatabase() {
    const scene = await makeScene();
    const variables = await scene.manager.setup.variables("fix");
    write(variables.WTASK_TMP, { db: "rows" });
    return { ...scene, variables, tmp: variables.WTASK_TMP };
  }

  it("lasts as long as the trash entry", async () => {
    const { main, manager, variables, tmp } = await withDatabase();
    await manager.removal.remove("fix");
    await manager.removal.compactTrash();
    await wtask(main, "chores");
    await manager.removal.restore("fix");
    assert.equal(read(tmp, "db"), "rows");
    assert.deepEqual(await manager.setup.variables("fix"), variables);
    await manager.removal.remove("fix");
    await manager.removal.emptyTrash();
    assert.ok(!fs.existsSync(tmp));
  });

  it("is not deleted unasked after plain git has removed the worktree", async () => {
    const { main, path, tmp } = await withDatabase();
    git(main, "worktree", "remove", path);
    await wtask(main, "chores");
    assert.equal(read(tmp, "db"), "rows");
  });
});

describe("restoring a worktree whose folder was gone", () => {
  it("checks out what was committed and staged, and says what is missing", async () => {
    const { manager, path } = await makeScene();
    write(path, { "a.txt": "staged" });
    git(path, "add", "a.txt");
    fs.rmSync(path, { recursive: true });
    await manager.removal.remove("fix", { discard: true });
    const { health, lost } = await manager.removal.restore("fix");
    assert.deepEqual([health, git(path, "status", "--short")], ["ok", "M  a.txt"]);
    assert.match(lost.join(), /only committed and staged files/);
  });

  it("checks out its branch if git had forgotten it too", async () => {
    const { main, manager, path } = await makeScene();
    commit(path, { "a.txt": "work" });
    git(main, "worktree", "remove", path);
    await manager.upkeep.prune({ apply: true });
    const { health, branch } = await manager.removal.restore("fix");
    assert.deepEqual([health, branch, read(path, "a.txt")], ["ok", "wt/fix", "work"]);
    assert.equal(git(path, "status", "--short"), "");
  });

  it("fills an emptied folder, and goes past one that is now somebody else's", async () => {
    const { main, manager, path } = await makeScene();
    const empty = async () => {
      fs.rmSync(path, { recursive: true });
      fs.mkdirSync(path);
      await manager.upkeep.prune({ apply: true });
    };
    await empty();
    await manager.removal.restore("fix");
    assert.equal(read(path, "a.txt"), "one\n");
    await empty();
    git(main, "init", path);
    await rejectsWith(manager.removal.restore("fix"), "path_taken");
    const other = await manager.removal.restore("fix", { as: "other" });
    assert.deepEqual([read(other.path, "a.txt"), fs.readdirSync(path)], ["one\n", [".git"]]);
  });

  it("writes nothing where a disk may be unplugged, and says that there are no files", async () => {
    const { main, manager } = await makeScene();
    const path = join(temporaryFolder(), "disk", "far");
    git(main, "worktree", "add", path);
    fs.renameSync(dirname(path), `${dirname(path)}-unplugged`);
    await manager.upkeep.prune({ apply: true });
    const { health, lost } = await manager.removal.restore("far");
    assert.deepEqual([health, fs.existsSync(dirname(path))], ["missing", false]);
    assert.match(lost.join(), /still missing/);
  });
});

describe("setup after a restore", () => {
  async function stateAfterRestore(settings: object, between?: (scene: Scene) => Promise<unknown>) {
    const scene = await makeScene();
    configure(scene.main, { setup: ["git version"], ...settings });
    await scene.manager.setup.run("fix");
    await scene.manager.removal.remove("fix");
    await between?.(scene);
    return (await scene.manager.removal.restore("fix")).setup.state;
  }

  it("is done only if nothing has undone it", async () => {
    assert.equal(await stateAfterRestore({}), "done");
    assert.equal(await stateAfterRestore({ teardown: ["git version"] }), "pending");
  });

  it("is not done once packages were shed", async () => {
    const { main, manager, path } = await makeScene();
    configure(main, { setup: ["git version"], disposable: ["private"] });
    await manager.setup.run("fix");
    write(path, { "private/package.js": "" });
    await manager.removal.remove("fix");
    await manager.removal.compactTrash();
    assert.equal((await manager.removal.restore("fix")).setup.state, "pending");
  });
});

describe("a removed worktree's deleted branch", () => {
  const ways = {
    "Delete Branch": deleteBranch,
    git: ({ main }: Scene) => git(main, "branch", "-D", "wt/fix"),
  };
  for (const [way, deleteIt] of Object.entries(ways)) {
    async function deleted() {
      const scene = await makeScene();
      commit(scene.path, { "a.txt": "work" });
      git(scene.path, "branch", "--set-upstream-to=main");
      await scene.manager.removal.remove("fix");
      assert.deepEqual(await scene.manager.removal.lastCopies("fix"), []);
      await deleteIt(scene);
      return scene;
    }

    it(`comes back with its upstream after ${way}`, async () => {
      const { main, manager, path } = await deleted();
      await manager.removal.restore("fix");
      assert.equal(git(path, "rev-parse", "--abbrev-ref", "@{upstream}"), "main");
      assert.equal(git(main, "for-each-ref", "refs/wtask*"), "");
    });

    it(`is named before its last copy is deleted, after ${way}`, async () => {
      const { main, manager } = await deleted();
      assert.deepEqual(await manager.removal.lastCopies("fix"), ["wt/fix"]);
      const { stderr } = await wtask(main, "trash", "empty");
      assert.match(stderr, /last copy.*wt\/fix/);
    });
  }
});
