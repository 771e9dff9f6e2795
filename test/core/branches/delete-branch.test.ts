import assert from "node:assert/strict";
import { makeProject } from "../../support/manager";
import { commit, git, rejectsWith } from "../../support/sandbox";

async function removedWithCommit() {
  const { main, manager } = await makeProject();
  const { path } = await manager.worktrees.create({ name: "fix" });
  const tip = commit(path, { "a.txt": "fixed" }, "Fix it");
  await manager.removal.remove("fix");
  const deleteBranch = async (options = {}) =>
    manager.upkeep.deleteBranch(await manager.upkeep.planBranchDeletion("fix"), options);
  return {
    main,
    manager,
    tip,
    deleteBranch,
    branches: () => git(main, "branch", "--list", "wt/*"),
  };
}

describe("deleting a branch", () => {
  it("is free once it is squashed into the target", async () => {
    const { main, deleteBranch, branches } = await removedWithCommit();
    await rejectsWith(deleteBranch(), "branch_not_integrated", /Fix it/);
    commit(main, { "a.txt": "fixed" }, "Squashed");
    await deleteBranch();
    assert.equal(branches(), "");
  });

  it("can be undone after a discard and a garbage collection, with later commits and the upstream", async () => {
    const { main, manager, tip, deleteBranch } = await removedWithCommit();
    const later = git(main, "commit-tree", "-p", tip, "-m", "Later", `${tip}^{tree}`);
    git(main, "branch", "--force", "wt/fix", later);
    git(main, "branch", "--set-upstream-to=main", "wt/fix");
    await deleteBranch({ discard: true });
    assert.ok(!git(main, "config", "--list").includes("wt/fix"));
    git(main, "reflog", "expire", "--expire=now", "--all");
    git(main, "gc", "--prune=now");
    await manager.upkeep.restoreBranch("fix");
    assert.equal(git(main, "log", "-1", "--format=%s", "wt/fix"), "Later");
    assert.equal(git(main, "rev-parse", "--abbrev-ref", "wt/fix@{upstream}"), "main");
    assert.equal(git(main, "for-each-ref", "refs/wtask-deleted*"), "");
  });

  it("never resets a new branch of the same name", async () => {
    const { main, manager, deleteBranch } = await removedWithCommit();
    await deleteBranch({ discard: true });
    git(main, "branch", "wt/fix");
    await rejectsWith(manager.upkeep.restoreBranch("fix"), "branch_exists");
  });

  it("stops if the branch has moved since it was shown", async () => {
    const { main, manager } = await removedWithCommit();
    const plan = await manager.upkeep.planBranchDeletion("fix");
    git(main, "branch", "--force", "wt/fix", "main");
    await rejectsWith(manager.upkeep.deleteBranch(plan, { discard: true }), "branch_moved");
  });

  it("refuses a branch that is checked out or being bisected, and the default one", async () => {
    const { main, manager, deleteBranch } = await removedWithCommit();
    git(main, "switch", "wt/fix");
    await rejectsWith(deleteBranch({ discard: true }), "branch_in_use");
    git(main, "bisect", "start");
    git(main, "checkout", "--detach");
    await rejectsWith(deleteBranch({ discard: true }), "branch_in_use");
    await manager.worktrees.create({ name: "trunk", branch: "main" });
    await rejectsWith(manager.upkeep.planBranchDeletion("trunk"), "branch_in_use");
    await manager.removal.remove("trunk");
    await rejectsWith(manager.upkeep.planBranchDeletion("trunk"), "branch_is_target");
  });

  it("protects a branch without commits that is the last to hold its base", async () => {
    const { main, manager, deleteBranch } = await removedWithCommit();
    await manager.worktrees.create({ name: "next", from: git(main, "rev-parse", "wt/fix") });
    await manager.removal.remove("next");
    assert.deepEqual((await manager.upkeep.planBranchDeletion("next")).at_risk, []);
    await deleteBranch({ discard: true });
    assert.match((await manager.upkeep.planBranchDeletion("next")).at_risk[0], /Fix it/);
  });
});
