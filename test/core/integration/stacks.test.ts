import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commit, git, read, rejectsWith, write } from "../../support/sandbox";
import { openManager } from "../../support/manager";
import { lines } from "./scenario";
import { makeStack } from "./stack";

describe("a worktree that starts with another's unlanded commits", () => {
  it("has it as its parent, however the start was named", async () => {
    const { manager, lower, main } = await makeStack();
    const inside = (await openManager(lower)).manager;
    const made = [
      await manager.worktrees.create({ name: "by-task", fromTask: 1 }),
      await manager.worktrees.create({ name: "by-id", from: git(lower, "rev-parse", "HEAD") }),
      await inside.worktrees.create({ name: "inside" }),
    ];
    commit(lower, { "more.txt": "more\n" });
    commit(lower, { "more.txt": "enough\n" });
    made.push(await manager.worktrees.create({ name: "between", from: "wt/lower~" }));
    for (const { parent, target } of made) assert.deepEqual([parent, target], ["lower", "main"]);
    await manager.worktrees.create({ name: "empty" });
    const onEmpty = await manager.worktrees.create({ name: "on-empty", from: "wt/empty" });
    assert.equal(onEmpty.parent, null);
    commit(main, { "b.txt": "b\n" });
    assert.equal((await manager.worktrees.status("inside")).merged?.state, "new");
    await manager.upkeep.rename("lower", "ground");
    assert.equal((await manager.worktrees.get("upper")).parent, "ground");
  });

  it("counts, shows and warns of its own work only", async () => {
    const { manager, integration, main, lower, upper, committed, ownFiles } = await makeStack();
    commit(lower, { "more.txt": "more\n" });
    commit(upper, { "lower.txt": "rewritten\n" });
    await committed("rival", { "a.txt": lines({ 2: "rival" }) });
    commit(main, { "a.txt": lines({ 18: "main" }) });
    const { changes, merged } = await manager.worktrees.status("upper");
    assert.deepEqual([changes, merged?.commits], [{ files: 0, ahead: 2, behind: 1 }, 2]);
    assert.deepEqual(await ownFiles(), ["a.txt", "lower.txt", "upper.txt"]);
    const pairs = async () => (await integration.conflicts()).conflicts.map(({ a, b }) => [a, b]);
    assert.deepEqual(await pairs(), [["lower", "rival"]]);

    commit(main, { "a.txt": lines({ 10: "main" }) });
    commit(lower, { "lower.txt": "changed\n" });
    assert.deepEqual(await pairs(), [
      ["lower", "rival"],
      ["lower", "upper"],
      ["upper", "main"],
    ]);
  });

  it("is not merged for taking back what its parent did", async () => {
    const { manager, main, on } = await makeStack();
    await on("undo", "lower", { "a.txt": lines() });
    commit(main, { "a.txt": lines({ 18: "main" }) });
    assert.equal((await manager.worktrees.status("undo")).merged?.state, "unmerged");
  });

  it("lands only with or after its parent, or into it", async () => {
    const { integration, main, lower, on } = await makeStack();
    await on("top", "upper", { "top.txt": "top\n" });
    const before = git(main, "rev-parse", "HEAD");
    await assert.rejects(integration.integrate(["top", "upper"]), {
      kind: "refused",
      code: "parent_not_landed",
      details: { name: "top", parents: ["lower"], names: ["lower", "upper", "top"], removed: [] },
    });
    assert.equal(git(main, "rev-parse", "HEAD"), before);
    assert.equal((await integration.integrate(["upper"], { into: "wt/lower" })).error, null);
    assert.equal(read(lower, "upper.txt"), "upper\n");
  });

  it("is not held by what its parent goes on with after landing", async () => {
    const { integration, main, lower, amend } = await makeStack();
    amend(lower, { "lower.txt": "amended\n" });
    await integration.integrate(["lower"], { strategy: "squash" });
    commit(lower, { "later.txt": "later\n" });
    assert.equal((await integration.integrate(["upper"])).error, null);
    assert.deepEqual(
      [read(main, "lower.txt"), existsSync(join(main, "later.txt"))],
      ["amended\n", false],
    );
  });

  it("is held while its parent is reset to commit again, or is in a rebase", async () => {
    const { integration, manager, main, lower } = await makeStack();
    git(lower, "reset", "--soft", "HEAD~");
    await rejectsWith(integration.integrate(["upper"]), "parent_not_landed");
    commit(lower, {});
    commit(main, { "a.txt": lines({ 2: "main" }) });
    assert.throws(() => git(lower, "rebase", "main"));
    assert.equal((await manager.worktrees.get("upper")).parent, "lower");
  });

  it("is free once someone has squashed it together with its parent", async () => {
    const { integration, manager, main, upper } = await makeStack();
    commit(upper, { "lower.txt": "rewritten\n" });
    git(main, "merge", "--squash", "wt/upper");
    commit(main, {}, "Both");
    assert.equal((await manager.worktrees.get("upper")).parent, null);
    commit(upper, { "lower.txt": "once more\n" });
    assert.equal((await integration.integrate(["upper"])).error, null);
    assert.equal(read(main, "lower.txt"), "once more\n");
  });

  it("is held again when its parent's landing is reverted", async () => {
    const { integration, main } = await makeStack();
    await integration.integrate(["lower"], { strategy: "squash" });
    git(main, "revert", "--no-edit", "HEAD");
    await rejectsWith(integration.integrate(["upper"]), "parent_not_landed");
    assert.equal((await integration.integrate(["upper", "lower"])).error, null);
    assert.equal(read(main, "a.txt"), lines({ 2: "lower", 10: "upper" }));
  });

  it("has nothing to land without a commit of its own", async () => {
    const { integration, on } = await makeStack();
    await on("idle", "lower");
    await integration.integrate(["lower"], { strategy: "squash" });
    assert.equal((await integration.integrate(["idle"])).integrations[0].outcome, "nothing_new");
  });

  it("is applied with its parent's work", async () => {
    const { integration, main, upper } = await makeStack();
    write(upper, { "draft.txt": "draft\n" });
    await integration.apply("upper");
    assert.equal(read(main, "lower.txt") + read(main, "draft.txt"), "lower\ndraft\n");
  });
});
