import assert from "node:assert/strict";
import { makeProject, openManager } from "../../support/manager";
import { cloneRepository, commit, git, makeRepository } from "../../support/sandbox";
import { installHook, itOnUnix, rejectsWith, write } from "../../support/sandbox";

describe("continuing on the branch of a removed worktree", () => {
  async function removedFromRelease() {
    const { main, manager } = await makeProject();
    git(main, "branch", "release/1.x");
    const { path } = await manager.worktrees.create({ name: "fix", from: "release/1.x" });
    commit(path, { fix: "" });
    await manager.removal.remove("fix");
    const target = async () => (await manager.worktrees.create({ branch: "wt/fix" })).target;
    return { main, manager, target };
  }

  async function withPullRequest() {
    const origin = makeRepository();
    git(origin, "switch", "--detach");
    git(origin, "update-ref", "refs/pull/1/head", commit(origin, { theirs: "" }));
    git(origin, "switch", "main");
    const main = cloneRepository(origin);
    return { main, ...(await openManager(main)) };
  }

  it("keeps its target, each time, and over the configured one", async () => {
    const { manager, target } = await removedFromRelease();
    assert.equal(await target(), "release/1.x");
    await manager.removal.remove("fix");
    await manager.setup.updatePrivateConfig({ target: "main" });
    assert.equal(await target(), "release/1.x");
  });

  it("keeps its target after the branch was amended elsewhere", async () => {
    const { main, target } = await removedFromRelease();
    git(main, "switch", "wt/fix");
    git(main, "commit", "--amend", "-m", "Reworded");
    git(main, "switch", "main");
    assert.equal(await target(), "release/1.x");
  });

  it("takes nothing from an earlier branch of the same name, nor a target that is gone", async () => {
    const other = await removedFromRelease();
    git(other.main, "branch", "-D", "wt/fix");
    git(other.main, "branch", "wt/fix", "main");
    assert.equal(await other.target(), "main");

    const gone = await removedFromRelease();
    git(gone.main, "branch", "-D", "release/1.x");
    assert.equal(await gone.target(), "main");
  });

  itOnUnix("knows what has landed, although a hook rewrote it on the way", async () => {
    const { main, manager } = await makeProject();
    commit((await manager.worktrees.create({ name: "fix" })).path, { fix: "Rough\n" });
    installHook(main, "pre-commit", "echo Formatted > fix; git add fix");
    await manager.integration.integrate(["fix"], { strategy: "squash" });
    await manager.removal.remove("fix");
    const again = await manager.worktrees.create({ branch: "wt/fix" });
    assert.equal((await manager.upkeep.integratedStates([again]))[0].state, "integrated");
  });

  it("is still a pull request, as trusted as it was", async () => {
    const { manager } = await withPullRequest();
    const { create } = manager.worktrees;
    const { path } = await create({ pr: "1" });
    for (const [trust, trusted] of [
      [false, false],
      [true, true],
      [false, true],
    ]) {
      await manager.removal.remove("pr-1");
      const again = await create({ branch: "wt/pr-1", trust });
      assert.deepEqual([again.path, again.pull_request], [path, { number: 1, trusted }]);
    }
  });

  it("does not trust a pull request whose branch has another name by now", async () => {
    const { main, manager } = await withPullRequest();
    await manager.worktrees.create({ pr: "1" });
    await manager.removal.remove("pr-1");
    git(main, "branch", "-m", "wt/pr-1", "theirs");
    const again = await manager.worktrees.create({ branch: "theirs" });
    assert.deepEqual(again.pull_request, { number: 1, trusted: false });
  });
});

describe("creating again under the same name", () => {
  const request = { name: "copy", withChanges: true };
  const gains: Record<string, (main: string) => unknown> = {
    "an edit": (main) => write(main, { "README.md": "Second draft" }),
    "a new file": (main) => write(main, { more: "" }),
    "a staged file": (main) => git(main, "add", "README.md"),
    "a commit": (main) => git(main, "commit", "--allow-empty", "-m", "More"),
  };
  for (const [what, gain] of Object.entries(gains)) {
    it(`does not pass off the old copy after the source gained ${what}`, async () => {
      const { main, manager } = await makeProject();
      write(main, { "README.md": "Draft" });
      const { path } = await manager.worktrees.create(request);
      write(path, { "README.md": "Went on" });
      assert.ok((await manager.worktrees.create(request)).existed);
      gain(main);
      await rejectsWith(manager.worktrees.create(request), "name_taken", /earlier copy/);
    });
  }

  it("says which commits of the base the old worktree lacks, until it has them", async () => {
    const { main, manager, warnings } = await makeProject();
    const { path } = await manager.worktrees.create({ name: "a", from: "main" });
    await manager.worktrees.create({ name: "a", from: "main" });
    assert.equal(warnings.length, 0);
    commit(main, {});
    for (const from of ["main", undefined]) {
      await manager.worktrees.create({ name: "a", from });
      assert.match(warnings.splice(0).join(), /"a" was made earlier.*newest commits of main/);
    }
    git(path, "merge", "main");
    await manager.worktrees.create({ name: "a", from: "main" });
    assert.deepEqual(warnings, []);
  });

  it("is refused if a fetch was asked for and brought more", async () => {
    const origin = makeRepository();
    const { create } = (await openManager(cloneRepository(origin))).manager.worktrees;
    const request = { name: "a", fresh: true, fetch: true };
    await create(request);
    assert.ok((await create(request)).existed);
    commit(origin, {});
    await rejectsWith(create(request), "name_taken", /newest commits/);
  });
});
