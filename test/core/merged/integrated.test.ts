import assert from "node:assert/strict";
import { join } from "node:path";
import { makeProject, openManager } from "../../support/manager";
import { cloneRepository, commit, git, makeRepository } from "../../support/sandbox";

const lines = (changes: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, index) => `${changes[index] ?? `line ${index}`}\n`).join("");

async function start(files = {}) {
  const { main, manager } = await makeProject({ "a.txt": lines(), ...files });
  const { path } = await manager.worktrees.create({ name: "fix" });
  const check = async (name = "fix") => {
    const { state, how, commits } = await manager.upkeep.checkIntegrated(
      await manager.worktrees.get(name),
    );
    return how ?? (state === "unmerged" ? `unmerged ${commits}` : state);
  };
  return { main, manager, path, check };
}

async function withTwoCommits() {
  const project = await start();
  commit(project.path, { "a.txt": lines({ 5: "fixed" }) }, "One");
  commit(project.path, { "b.txt": "new\n" }, "Two");
  return project;
}

function squash(main: string, branch = "wt/fix") {
  git(main, "merge", "--squash", branch);
  git(main, "commit", "-m", "Squashed");
}

describe("integrated or not", () => {
  it("calls a branch without commits new, also after it followed the target", async () => {
    const { main, path, check } = await start();
    assert.equal(await check(), "new");
    commit(main, { "c.txt": "1" });
    git(path, "merge", "main");
    assert.equal(await check(), "new");
    commit(main, { "c.txt": "2" });
    git(path, "rebase", "main");
    assert.equal(await check(), "new");
  });

  it("calls a branch new once a reset has dropped all of its work", async () => {
    const { main, path, check } = await withTwoCommits();
    commit(main, { "c.txt": "1" });
    git(path, "reset", "--hard", "main");
    assert.equal(await check(), "new");
    commit(main, { "c.txt": "2" });
    git(path, "merge", "main");
    assert.equal(await check(), "new");
  });

  it("judges a landed branch by the work that a reset leaves on it", async () => {
    const { main, path, check } = await withTwoCommits();
    commit(main, { "c.txt": "1" });
    git(path, "rebase", "main");
    git(main, "merge", "wt/fix");
    git(path, "reset", "--hard", "HEAD~");
    assert.equal(await check(), "merged");
    git(path, "reset", "--hard", "HEAD~");
    assert.equal(await check(), "new");
  });

  it("keeps a squashed branch merged when it is reset to the target", async () => {
    const { main, path, check } = await withTwoCommits();
    squash(main);
    git(path, "reset", "--hard", "main");
    assert.equal(await check(), "merged");
    commit(path, { "d.txt": "given up" });
    git(path, "reset", "--hard", "HEAD~");
    assert.equal(await check(), "merged");
  });

  it("sees a fast-forward, and a commit made after it", async () => {
    const { main, path, check } = await withTwoCommits();
    assert.equal(await check(), "unmerged 2");
    git(main, "merge", "wt/fix");
    assert.equal(await check(), "merged");
    git(main, "reflog", "expire", "--expire=now", "--all");
    commit(main, { "d.txt": "" });
    assert.equal(await check(), "merged");
    commit(path, { "c.txt": "more" });
    assert.equal(await check(), "unmerged 1");
  });

  it("sees a squash after the target changed the lines around it and the same lines", async () => {
    const { main, check } = await withTwoCommits();
    commit(main, { "a.txt": lines({ 3: "near" }) });
    squash(main);
    assert.equal(await check(), "squashed");
    commit(main, { "a.txt": lines({ 3: "near", 5: "fixed again" }) });
    const objects = git(main, "count-objects", "-v");
    assert.equal(await check(), "squashed");
    assert.equal(git(main, "count-objects", "-v"), objects);
  });

  it("sees a squash behind many commits to the same files", async () => {
    const { main, path, check } = await start();
    commit(path, { "a.txt": lines({ 1: "half" }) });
    commit(path, { "a.txt": lines({ 1: "fixed" }) });
    for (const round of "1234") commit(main, { "a.txt": lines({ 18: round }) });
    squash(main);
    commit(main, { "a.txt": "rewritten\n" });
    assert.equal(await check(), "squashed");
  });

  it("sees a squash that the branch has merged back", async () => {
    const { main, path, check } = await withTwoCommits();
    squash(main);
    git(path, "merge", "main");
    assert.equal(await check(), "squashed");
  });

  it("sees cherry-picks only once all are there", async () => {
    const { main, check } = await withTwoCommits();
    commit(main, { "c.txt": "" });
    git(main, "cherry-pick", "wt/fix~");
    assert.equal(await check(), "unmerged 1");
    git(main, "cherry-pick", "wt/fix");
    commit(main, { "a.txt": "rewritten\n" });
    assert.equal(await check(), "rebased");
  });

  for (const [kind, ours, theirs] of [
    ["indentation", lines({ 5: "  fixed" }), lines({ 5: "fixed" })],
    ["binary content", Buffer.of(0, 1), Buffer.of(0, 2)],
  ] as const) {
    it(`tells changes apart that differ only in ${kind}`, async () => {
      const { main, path, check } = await start();
      commit(path, { "a.txt": ours });
      commit(main, { "a.txt": theirs });
      assert.equal(await check(), "unmerged 1");
    });
  }

  it("is not fooled by a merge driver that keeps the target's side", async () => {
    const { main, path, check } = await start({ ".gitattributes": "a.txt merge=ours\n" });
    git(main, "config", "merge.ours.driver", "true");
    commit(path, { "a.txt": lines({ 5: "ours" }) });
    commit(main, { "a.txt": lines({ 5: "theirs" }) });
    assert.equal(await check(), "unmerged 1");
  });

  it("does not take commits that cancel out for integrated", async () => {
    const { main, path, check } = await start();
    commit(path, { "b.txt": "idea" });
    git(path, "revert", "--no-edit", "HEAD");
    assert.equal(await check(), "unmerged 2");
    commit(main, { "c.txt": "" });
    git(path, "merge", "main");
    assert.equal(await check(), "unmerged 3");
  });

  it("counts work that was slipped into a merge commit", async () => {
    const { main, path, check } = await withTwoCommits();
    commit(main, { "c.txt": "" });
    git(path, "merge", "--no-commit", "main");
    commit(path, { "extra.txt": "only here\n" });
    git(main, "cherry-pick", "wt/fix~2", "wt/fix~");
    assert.equal(await check(), "unmerged 1");
  });

  it("judges an existing branch and a foreign worktree by their commits", async () => {
    const { main, manager, check } = await start();
    git(main, "switch", "-c", "old");
    commit(main, { "old.txt": "" });
    git(main, "switch", "main");
    await manager.worktrees.create({ name: "old", branch: "old" });
    git(main, "worktree", "add", join(main, "..", "other"));
    assert.deepEqual([await check("old"), await check("other")], ["unmerged 1", "new"]);
    git(main, "merge", "--no-ff", "old");
    assert.deepEqual([await check("old"), await check("other")], ["merged", "new"]);
  });

  it("looks in the remote's copy of the target, and never takes pushed for integrated", async () => {
    const origin = makeRepository();
    const main = cloneRepository(origin);
    const { manager } = await openManager(main);
    const { path } = await manager.worktrees.create({ name: "fix" });
    commit(path, { "b.txt": "1" });
    commit(path, { "b.txt": "2" });
    git(path, "push", "-u", "origin", "wt/fix");
    const states = async () =>
      manager.upkeep.integratedStates([await manager.worktrees.get("fix")]);
    squash(origin);
    assert.equal((await states())[0].state, "unmerged");
    git(main, "fetch");
    assert.deepEqual(await states(), [
      { state: "integrated", how: "squashed", into: "origin/main", commits: 0 },
    ]);
  });
});
