import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../../src/core/manager";
import { commit, git, installHook, makeRepository, snapshot, write } from "../../support/sandbox";
import { temporaryFolder, withEnvironment } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

const between = (...files: string[]) => ({
  conflicts: [{ a: "one", b: "two", target: false, files }],
  unknown: [],
});
const none = { conflicts: [], unknown: [] };

describe("conflict warnings", () => {
  it("warn of two uncommitted edits of one line, and not of distant lines", async () => {
    const { integration, edited } = await makeScenario();
    await edited("one", { "a.txt": lines({ 2: "one" }) });
    const two = await edited("two", { "a.txt": lines({ 2: "two" }) });
    assert.deepEqual(await integration.conflicts(), between("a.txt"));
    write(two, { "a.txt": lines({ 17: "two" }) });
    assert.deepEqual(await integration.conflicts(), none);
  });

  it("warn of a rename against a delete", async () => {
    const { integration, edited } = await makeScenario();
    const one = await edited("one");
    renameSync(join(one, "a.txt"), join(one, "b.txt"));
    rmSync(join(await edited("two"), "a.txt"));
    assert.deepEqual(await integration.conflicts(), between("b.txt"));
  });

  it("warn of the same new file twice, unless both are equal or ignored", async () => {
    const { integration, edited } = await makeScenario();
    await edited("one", { "新 (1).txt": "one\n", "same.txt": "same\n", ".env": "1" });
    await edited("two", { "新 (1).txt": "two\n", "same.txt": "same\n", ".env": "2" });
    assert.deepEqual(await integration.conflicts(), between("新 (1).txt"));
  });

  it("warn of a file against a folder, and of a new file in a renamed folder", async () => {
    const { integration, edited } = await makeScenario(
      {},
      makeRepository({ "old/a.txt": lines() }),
    );
    const one = await edited("one", { docs: "file\n" });
    const two = await edited("two", { "docs/page.md": "page\n" });
    assert.equal((await integration.conflicts()).conflicts.length, 1);
    rmSync(join(one, "docs"));
    renameSync(join(one, "old"), join(one, "new"));
    write(two, { "old/b.txt": "b\n" });
    assert.deepEqual(await integration.conflicts(), between("new/b.txt"));
  });

  it("blame the target, not a worktree that merely has its commits", async () => {
    const { main, integration, edited } = await makeScenario();
    await edited("one", { "a.txt": lines({ 2: "one" }) });
    commit(main, { "a.txt": lines({ 2: "main" }) });
    const two = await edited("two", { "a.txt": lines({ 2: "main", 17: "two" }) });
    const withMain = { a: "one", b: "main", target: true, files: ["a.txt"] };
    assert.deepEqual((await integration.conflicts()).conflicts, [withMain]);
    write(two, { "a.txt": lines({ 2: "two" }) });
    assert.deepEqual((await integration.conflicts()).conflicts, [
      withMain,
      ...between("a.txt").conflicts,
    ]);
  });

  it("leave out work that was squashed into its target", async () => {
    const { main, integration, edited, committed } = await makeScenario();
    await committed("one", { "a.txt": lines({ 2: "one" }) }, { "b.txt": "b" });
    await integration.integrate(["one"], { strategy: "squash" });
    commit(main, { "a.txt": lines({ 2: "main" }) });
    await edited("two", { "a.txt": lines({ 2: "two" }) });
    assert.deepEqual(await integration.conflicts(), none);
  });

  it("write no index, working file or object, and run no hook", async () => {
    const { main, integration, edited } = await makeScenario();
    const one = await edited("one", { "a.txt": lines({ 2: "one" }), "secret.txt": "key" });
    await edited("two", { "a.txt": lines({ 2: "two" }) });
    git(one, "init", "nested");
    git(main, "config", "core.splitIndex", "true");
    installHook(main, "post-index-change", "touch hook-ran");
    // Git renews the time of an object that it finds it already has.
    const state = () =>
      Object.entries(snapshot(join(main, ".."))).map(([path, it]) => [
        path,
        path.includes("objects") ? it.split(" ")[1] : it,
      ]);
    const before = state();
    assert.deepEqual(await integration.conflicts(), between("a.txt"));
    assert.deepEqual(state(), before);
  });

  it("report work whose target is gone as unknown", async () => {
    const { main, integration, edited } = await makeScenario();
    await edited("one", { "new.txt": "new\n" });
    git(main, "branch", "--move", "main", "trunk");
    const { unknown } = await integration.conflicts();
    assert.match(JSON.stringify(unknown), /"one".*target main does not exist/);
  });

  it("report a worktree that cannot be read as unknown", async () => {
    const { main, integration, edited } = await makeScenario();
    await edited("one");
    writeFileSync(join(main, ".git/worktrees/one/index"), "damaged");
    rmSync(await edited("two"), { recursive: true });
    const { unknown } = await integration.conflicts();
    assert.deepEqual(
      unknown.map(({ name }) => name),
      ["one", "two"],
    );
  });
});

describe("the conflict watcher", () => {
  it("merges only overlapping pairs, and only again when one has changed", async () => {
    const { main, edited } = await makeScenario();
    const one = await edited("one", { "a.txt": lines({ 2: "one" }) });
    const two = await edited("two", { "a.txt": lines({ 17: "two" }) });
    const three = await edited("three", { "b.txt": "three" });
    await edited("four", { "b.txt": "four" });
    let merges = 0;
    let changes = 0;
    const manager = await WorktreeManager.open(main, {
      onGitCall: ({ args }) => (merges += Number(args.includes("merge-tree"))),
    });
    const watcher = manager.watching.watchConflicts(() => changes++);
    const rows = (await manager.worktrees.list()).map((worktree) => ({ worktree }));
    try {
      watcher.update(rows);
      assert.equal(watcher.resultOf(one), undefined);
      await watcher.settled();
      assert.deepEqual([merges, changes, watcher.resultOf(one).collisions], [2, 1, []]);

      watcher.update(rows);
      watcher.filesChanged(three);
      await watcher.settled();
      assert.deepEqual([merges, changes], [2, 1]);

      write(two, { "a.txt": lines({ 2: "two" }) });
      watcher.filesChanged(two);
      await watcher.settled();
      assert.deepEqual([merges, changes], [3, 2]);
      assert.deepEqual(watcher.resultOf(one).collisions, [
        { with: "two", path: two, commit: null, files: ["a.txt"] },
      ]);
    } finally {
      watcher.dispose();
    }
  });

  it("goes on after its temporary files were cleared out", async () => {
    const { manager, edited } = await makeScenario();
    const one = await edited("one", { "b.txt": "one" });
    const two = await edited("two");
    const temporary = temporaryFolder();
    const watcher = manager.watching.watchConflicts(() => undefined);
    await withEnvironment({ TMPDIR: temporary, TEMP: temporary }, async () => {
      watcher.update((await manager.worktrees.list()).map((worktree) => ({ worktree })));
      await watcher.settled();
    });
    rmSync(temporary, { recursive: true });
    write(two, { "b.txt": "two" });
    watcher.filesChanged(two);
    await watcher.settled();
    assert.deepEqual(watcher.resultOf(one).collisions[0]?.files, ["b.txt"]);
    watcher.dispose();
  });

  it("tries a failed check again", async () => {
    const { main, manager, edited } = await makeScenario();
    const one = await edited("one");
    const index = join(main, ".git/worktrees/one/index");
    const sound = readFileSync(index);
    const watcher = manager.watching.watchConflicts(() => undefined);
    const check = async () => {
      watcher.update([{ worktree: await manager.worktrees.get("one") }]);
      await watcher.settled();
      return watcher.resultOf(one).unknown;
    };
    writeFileSync(index, "damaged");
    assert.match(await check(), /index/);
    writeFileSync(index, sound);
    assert.equal(await check(), null);
    watcher.dispose();
  });
});
