import assert from "node:assert/strict";
import { cloneRepository, commit, eventually, git } from "../../support/sandbox";
import { describeOn, describeOnBoth, makeHostedProject } from "./support";
import type { Kind } from "../../support/forge/host";

/** The host has squashed it with other content, which no comparison can recognise. */
async function squashedWithConflict(kind: Kind) {
  const project = await makeHostedProject(kind);
  const { host, manager, forge, committed } = project;
  const task = await manager.tasks.add({ subject: "Fix" });
  const path = await committed("fix", { taskId: task.id });
  await forge.openPullRequest("fix");
  const squash = host.merge(1, { "fix.txt": "resolved\n" });
  return { ...project, path, squash };
}

describeOnBoth("a merged pull request", (kind) => {
  it("counts although the squash resolved a conflict, and Clean Up completes its task", async () => {
    const { host, main, manager, refreshed } = await squashedWithConflict(kind);
    git(host.bare, "branch", "-D", "wt/fix");
    git(main, "remote", "prune", "origin");
    assert.partialDeepStrictEqual(await refreshed("fix"), {
      pr: { state: "merged" },
      merged: { state: "integrated", into: "origin/main" },
    });
    const asked = host.starts;
    await refreshed("fix");
    assert.equal(host.starts, asked);
    const { removed } = await manager.upkeep.clean({ apply: true });
    assert.deepEqual(
      removed.map(({ name }) => name),
      ["fix"],
    );
    assert.equal(manager.tasks.get(1).status, "completed");
  });
});

describeOn("github", "a merged pull request", () => {
  it("ends the conflict that a window saw before it knew of the merge", async () => {
    const { main, manager, refreshed } = await squashedWithConflict("github");
    git(main, "fetch");
    const follower = manager.watching.follow({ onChange: () => undefined }, { conflicts: true });
    const shown = () => follower.rows()[1]?.worktree;
    try {
      await eventually(() => shown()?.changes && shown().conflicts?.length === 1);
      await refreshed("fix");
      await eventually(() => shown().conflicts?.length === 0);
    } finally {
      follower.dispose();
    }
  });

  it("does not cover a later commit", async () => {
    const { path, refreshed } = await squashedWithConflict("github");
    commit(path, { "later.txt": "later\n" });
    assert.partialDeepStrictEqual((await refreshed("fix")).merged, {
      state: "unmerged",
      commits: 1,
    });
  });

  it("no longer counts once it is reverted, even without git's message", async () => {
    const { host, main, squash, refreshed } = await squashedWithConflict("github");
    assert.equal((await refreshed("fix")).merged?.state, "integrated");
    const other = cloneRepository(host.bare);
    git(other, "revert", "--no-commit", squash);
    commit(other, {}, "Take #1 back");
    git(other, "push");
    git(main, "fetch");
    assert.equal((await refreshed("fix")).merged?.state, "unmerged");
  });

  it("is found although its branch was deleted before we first asked", async () => {
    const { host, main, manager, committed, refreshed } = await makeHostedProject("github");
    await committed("fix");
    await manager.integration.push("fix");
    host.merge(host.addPull({ branch: "wt/fix" }).number, { "fix.txt": "resolved\n" });
    git(main, "update-ref", "-d", "refs/remotes/origin/wt/fix");
    assert.equal((await refreshed("fix")).merged?.state, "integrated");
  });

  it("does not count if it went into another branch", async () => {
    const { host, main, pushed, refreshed } = await makeHostedProject("github");
    await pushed("fix");
    git(host.bare, "branch", "release", "main");
    host.merge(host.addPull({ branch: "wt/fix", base: "release" }).number);
    git(main, "fetch");
    assert.partialDeepStrictEqual(await refreshed("fix"), {
      pr: { state: "merged" },
      merged: { state: "unmerged" },
    });
  });

  it("is one landing of all its commits after a rebase", async () => {
    const { host, pushed, refreshed } = await makeHostedProject("github");
    const path = await pushed("fix");
    commit(path, { "second.txt": "2\n" }, "Second");
    git(path, "push", "origin", "HEAD");
    const pull = host.addPull({ branch: "wt/fix" });
    const other = cloneRepository(host.bare);
    const from = commit(other, { "other.txt": "other\n" });
    git(other, "cherry-pick", "main..origin/wt/fix");
    git(other, "push");
    const to = git(other, "rev-parse", "HEAD");
    Object.assign(pull, { state: "merged", mergedAs: to });
    assert.deepEqual((await refreshed("fix")).landings, [
      { head: git(path, "rev-parse", "HEAD"), from, to },
    ]);
  });
});
