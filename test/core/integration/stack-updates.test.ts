import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commit, git, read, rejectsWith } from "../../support/sandbox";
import { lines } from "./scenario";
import { makeStack } from "./stack";

const OWN = ["a.txt", "upper.txt"];

describe("updating a stacked worktree", () => {
  for (const rebase of [false, true]) {
    it(`follows an amend, and a squash of a parent that is gone, by ${rebase ? "rebase" : "merge"}`, async () => {
      const { manager, integration, main, lower, upper, amend, ownFiles } = await makeStack();
      amend(lower, { "a.txt": lines({ 2: "first fix" }) });
      await integration.updateFromTarget("upper", { rebase });
      assert.equal(read(upper, "a.txt"), lines({ 2: "first fix", 10: "upper" }));

      amend(lower, { "a.txt": lines({ 2: "second fix" }) });
      git(main, "merge", "--squash", "wt/lower");
      commit(main, {}, "Squashed");
      await manager.removal.remove("lower", { task: "complete" });
      git(main, "branch", "-D", "wt/lower");
      assert.equal((await manager.worktrees.get("upper")).parent, null);
      await integration.updateFromTarget("upper", { rebase });
      assert.equal(read(upper, "a.txt"), lines({ 2: "second fix", 10: "upper" }));
      assert.deepEqual(await ownFiles(), OWN);
    });

    it(`is as before once a ${rebase ? "rebase" : "merge"} with a true conflict is aborted`, async () => {
      const { integration, lower, upper, amend, ownFiles } = await makeStack();
      amend(lower, { "a.txt": lines({ 2: "lower", 10: "mine" }), "lower.txt": "amended\n" });
      assert.deepEqual((await integration.updateFromTarget("upper", { rebase })).files, ["a.txt"]);
      assert.deepEqual(await ownFiles(), OWN);
      git(upper, rebase ? "rebase" : "merge", "--abort");
      assert.deepEqual(await ownFiles(), OWN);
      assert.deepEqual((await integration.updateFromTarget("upper", { rebase })).files, ["a.txt"]);
    });
  }

  it("keeps its parent's work when it takes the target or another branch", async () => {
    const { integration, main, lower, upper, amend, ownFiles } = await makeStack();
    commit(main, { "main.txt": "main\n" });
    await integration.updateFromTarget("upper", { from: "main" });
    amend(lower, { "lower.txt": "amended\n" });
    await integration.updateFromTarget("upper");
    assert.equal(read(upper, "main.txt") + read(upper, "lower.txt"), "main\namended\n");
    assert.deepEqual(await ownFiles(), OWN);
    git(main, "switch", "-c", "other");
    commit(main, { "other.txt": "other\n" });
    await integration.updateFromTarget("upper", { from: "other" });
    assert.equal(read(upper, "other.txt") + read(upper, "lower.txt"), "other\namended\n");
  });

  it("knows its own work after merges and rebases by hand", async () => {
    const { manager, main, lower, upper, amend, ownFiles } = await makeStack();
    const old = git(lower, "rev-parse", "HEAD");
    amend(lower, { "lower.txt": "amended\n" });
    git(upper, "rebase", "--onto", "wt/lower", old);
    assert.deepEqual(await ownFiles(), OWN);
    commit(lower, { "more.txt": "more\n" });
    commit(main, { "main.txt": "main\n" });
    git(upper, "merge", "wt/lower");
    git(upper, "merge", "main");
    amend(lower, { "more.txt": "amended\n" });
    assert.deepEqual(await ownFiles(), OWN);
    assert.equal((await manager.worktrees.get("upper")).parent, "lower");
  });

  it("drops the copies of its parent's commits that a plain rebase made", async () => {
    const { manager, integration, main, upper, ownFiles } = await makeStack();
    commit(main, { "main.txt": "main\n" });
    git(upper, "rebase", "main");
    await integration.updateFromTarget("upper", { rebase: true });
    assert.deepEqual(await ownFiles(), OWN);
    assert.equal((await manager.worktrees.status("upper")).changes?.ahead, 1);
  });

  it("moves one without commits along, and leaves it new", async () => {
    const { manager, integration, lower, on, amend } = await makeStack();
    const idle = await on("idle", "lower");
    amend(lower, { "lower.txt": "amended\n" });
    await integration.updateFromTarget("idle");
    assert.equal(git(idle, "rev-parse", "HEAD"), git(lower, "rev-parse", "HEAD"));
    assert.equal((await manager.worktrees.status("idle")).merged?.state, "new");
    await integration.integrate(["lower"]);
    assert.equal((await manager.worktrees.status("idle")).merged?.state, "new");
  });
});

describe("an abandoned parent", () => {
  it("is removed with word of who builds on it, and holds them from a new worktree too", async () => {
    const { manager, integration, warnings } = await makeStack();
    await manager.removal.remove("lower", { task: "release" });
    assert.deepEqual(warnings, ["Its work is not merged, and these build on it: upper"]);
    await rejectsWith(integration.integrate(["upper"]), "parent_not_landed");
    await manager.worktrees.create({ name: "again", branch: "wt/lower" });
    assert.equal((await manager.worktrees.get("upper")).parent, "again");
  });

  it("is left out of a detached child and of those above it, and can still land", async () => {
    const { manager, integration, main, upper, on } = await makeStack();
    await on("top", "upper", { "top.txt": "top\n" });
    await integration.updateFromTarget("upper", { detach: true });
    assert.equal(read(upper, "a.txt"), lines({ 10: "upper" }));
    assert.equal((await manager.worktrees.get("upper")).parent, null);
    await rejectsWith(integration.updateFromTarget("upper", { detach: true }), "no_parent");
    await rejectsWith(integration.integrate(["upper", "top"]), "parent_not_updated");
    await integration.updateFromTarget("top");
    assert.equal((await integration.integrate(["upper", "top"])).error, null);
    assert.equal(existsSync(join(main, "lower.txt")), false);
    await integration.integrate(["lower"]);
    assert.equal(read(main, "a.txt"), lines({ 2: "lower", 10: "upper" }));
  });

  it("stays the parent if the detaching is aborted", async () => {
    const { manager, integration, upper } = await makeStack();
    commit(upper, { "lower.txt": "rewritten\n" });
    const { files } = await integration.updateFromTarget("upper", { detach: true });
    assert.deepEqual(files, ["lower.txt"]);
    git(upper, "rebase", "--abort");
    assert.equal((await manager.worktrees.get("upper")).parent, "lower");
  });

  it("leaves its work to a child that keeps it", async () => {
    const { integration, main, ownFiles } = await makeStack();
    await integration.updateFromTarget("upper", { detach: true, keepWork: true });
    assert.deepEqual(await ownFiles(), ["a.txt", "lower.txt", "upper.txt"]);
    await integration.integrate(["upper"], { strategy: "squash" });
    assert.equal(read(main, "lower.txt"), "lower\n");
  });
});
