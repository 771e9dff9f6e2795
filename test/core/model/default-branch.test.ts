import assert from "node:assert/strict";
import { join } from "node:path";
import { openManager } from "../../support/manager";
import { cloneRepository, commit, git, makeRepository } from "../../support/sandbox";
import { rejectsWith, temporaryFolder } from "../../support/sandbox";

describe("the default branch", () => {
  it("is a bare clone's HEAD, for targets as for settings", async () => {
    const origin = makeRepository();
    git(origin, "switch", "-c", "develop");
    commit(origin, { ".wtask.json": '{"branchPrefix": "dev/"}' });
    const bare = join(temporaryFolder(), "app.git");
    git(origin, "clone", "--bare", origin, bare);
    const { manager } = await openManager(bare);
    assert.equal(await manager.worktrees.defaultBranch(), "develop");
    assert.equal(manager.setup.readConfig().branchPrefix, "dev/");
    git(bare, "symbolic-ref", "HEAD", "refs/heads/unborn");
    assert.equal(await manager.worktrees.defaultBranch(), "main");
  });

  describe("once the remote has renamed it", () => {
    async function renamed() {
      const origin = makeRepository({}, "app", "-b", "master");
      git(origin, "branch", "release");
      const main = cloneRepository(origin);
      const { manager } = await openManager(main);
      commit((await manager.worktrees.create({ name: "a" })).path, { a: "" });
      await manager.worktrees.create({ name: "fix", from: "origin/release" });
      git(origin, "branch", "-m", "master", "main");
      git(origin, "branch", "-D", "release");
      const targets = () =>
        Promise.all(["a", "fix"].map(async (it) => (await manager.worktrees.get(it)).target));
      return { main, ...manager, targets };
    }

    it("is the target of existing worktrees, whose work lands there", async () => {
      const { main, worktrees, integration, targets } = await renamed();
      await worktrees.create({ name: "b", fresh: true, fetch: true });
      assert.deepEqual(await targets(), ["main", "release"]);
      await rejectsWith(integration.integrate(["a"]), "no_target", /git branch main origin\/main/);
      git(main, "branch", "main", "origin/main");
      assert.equal((await integration.integrate(["a"])).error, null);
      assert.equal(git(main, "ls-tree", "--name-only", "main", "a"), "a");
    });

    it("is found by a check after the user has followed the rename by hand", async () => {
      const { main, upkeep, targets } = await renamed();
      git(main, "branch", "-m", "master", "main");
      git(main, "fetch", "--prune");
      git(main, "remote", "set-head", "origin", "--auto");
      await upkeep.fetchTargets();
      assert.deepEqual(await targets(), ["main", "release"]);
    });

    it("is not taken for another long-lived branch that was renamed", async () => {
      const origin = makeRepository({}, "app", "-b", "develop");
      git(origin, "branch", "master");
      const { manager } = await openManager(cloneRepository(origin));
      await manager.worktrees.create({ name: "hotfix", from: "origin/master" });
      git(origin, "branch", "-m", "master", "main");
      await manager.upkeep.fetchTargets();
      assert.equal((await manager.worktrees.get("hotfix")).target, "master");
    });

    it("does not replace a configured target", async () => {
      const { setup, upkeep, targets } = await renamed();
      await setup.updatePrivateConfig({ target: "master" });
      await upkeep.fetchTargets();
      assert.deepEqual(await targets(), ["master", "release"]);
    });
  });
});
