import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { openRepository } from "../../../src/core/model/open-repository";
import { removeWithoutTrace } from "../../../src/core/removal/execute";
import { takeLease } from "../../../src/core/store/leases";
import { openManager } from "../../support/manager";
import {
  cloneRepository,
  commit,
  git,
  itOnUnix,
  read,
  rejectsWith,
  temporaryFolder,
  write,
} from "../../support/sandbox";
import { collectGarbage, configure, makeScene, stateOf, summarize } from "./scenario";

describe("removal: what no discard overrides", () => {
  const blocked = async ({ manager, path }, message: RegExp, name = "fix") => {
    await rejectsWith(manager.removal.remove(name, { discard: true }), "removal_blocked", message);
    assert.ok(fs.existsSync(join(path, "a.txt")));
  };

  it("the main checkout, a lock and a running command", async () => {
    const scene = await makeScene();
    await blocked(scene, /main checkout/, scene.main);
    git(scene.main, "worktree", "lock", "--reason", "on a stick", scene.path);
    await blocked(scene, /on a stick/);
    git(scene.main, "worktree", "unlock", scene.path);
    const { store } = await openRepository(scene.main, {});
    takeLease(store, { path: scene.path, kind: "command", label: "npm test" });
    await blocked(scene, /In use by npm test/);
  });

  it("a worktree inside an ignored folder", async () => {
    const scene = await makeScene();
    git(scene.path, "worktree", "add", "--detach", "node_modules/inner");
    await blocked(scene, /node_modules\/inner/);
  });

  it("a damaged index and a lost link", async () => {
    const scene = await makeScene();
    fs.writeFileSync(join(scene.gitDir, "index"), "garbage");
    await blocked(scene, /A check failed/);
    fs.rmSync(join(scene.path, ".git"));
    await blocked(scene, /repaired/);
  });
});

describe("removal: plan and execution", () => {
  it("stops if more is at risk than was approved", async () => {
    const { manager, path } = await makeScene();
    write(path, { "first.txt": "1" });
    const [plan] = await manager.removal.plan(["fix"]);
    write(path, { "second.txt": "2" });
    await rejectsWith(manager.removal.execute(plan, { discard: true }), "work_at_risk", /second/);
    fs.rmSync(join(path, "second.txt"));
    git(path, "add", "first.txt");
    assert.equal((await manager.removal.execute(plan, { discard: true })).status, "removed");
  });

  it("does not take a plan for another worktree of the same name", async () => {
    const { manager } = await makeScene();
    const [plan] = await manager.removal.plan(["fix"]);
    await manager.removal.remove("fix");
    await manager.worktrees.create({ name: "fix", branch: "wt/fix" });
    await rejectsWith(manager.removal.execute(plan), "worktree_removed");
  });

  it("runs teardown only once approved, and checks again after it", async () => {
    const { main, manager, path } = await makeScene();
    configure(main, { teardown: ["echo dump> dump.sql"] });
    write(path, { "n.txt": "" });
    await rejectsWith(manager.removal.remove("fix"), "work_at_risk");
    assert.ok(!fs.existsSync(join(path, "dump.sql")));
    await rejectsWith(manager.removal.remove("fix", { discard: true }), "work_at_risk", /dump.sql/);
    configure(main, { teardown: ["exit 7"] });
    await rejectsWith(manager.removal.remove("fix", { discard: true }), "teardown_failed");
    await manager.removal.remove("fix", { discard: true, skipTeardown: true });
  });

  it("lets only one of two removals at once go through", async () => {
    const { main, manager } = await makeScene();
    const other = (await openManager(main)).manager;
    const outcomes = await Promise.allSettled(
      [manager, other].map((it) => it.removal.remove("fix")),
    );
    assert.deepEqual(outcomes.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
    assert.equal((await manager.removal.trash()).length, 1);
  });

  it("logs what a discard took, and leaks no secret into git", async () => {
    const { main, manager, path } = await makeScene();
    const secrets = { ".env": "ignored", "new.txt": "untracked", "staged.txt": "staged" };
    write(path, secrets);
    git(path, "add", "staged.txt");
    const ids = git(path, "hash-object", ...Object.keys(secrets)).split("\n");
    await manager.removal.remove("fix", { discard: true, reason: "Wrong idea" });
    await manager.removal.compactTrash();

    const { events } = manager.events({ limit: 6 });
    const discard = events.find(({ event }) => event === "worktree.discard");
    assert.deepEqual(summarize(discard.discarded), [
      "changed staged.txt",
      "untracked new.txt",
      "ignored .env",
    ]);
    assert.equal(events.find((it) => it.event === "worktree.closeout.remove").reason, "Wrong idea");
    const stored = () => git(main, "cat-file", "--batch-all-objects", "--batch-check");
    assert.deepEqual(
      ids.filter((id) => stored().includes(id)),
      [ids[2]],
    );
    collectGarbage(main);
    assert.deepEqual(
      ids.filter((id) => stored().includes(id)),
      [],
    );
  });

  it("does not take a pin for a ref that keeps a commit", async () => {
    const { manager, path } = await makeScene();
    git(path, "switch", "--detach");
    const tip = commit(path, { "a.txt": "detached" });
    git(path, "worktree", "add", "--detach", "../twin", tip);
    await manager.removal.remove("fix", { discard: true });
    await rejectsWith(manager.removal.remove("twin"), "work_at_risk", /1 commit is on no branch/);
  });

  itOnUnix("counts a process that works inside, and compaction waits for it", async () => {
    const { manager, path } = await makeScene();
    const child = spawn("sleep", ["600"], { cwd: join(path, "src") });
    try {
      await rejectsWith(manager.removal.remove("fix"), "work_at_risk", /sleep/);
      await manager.removal.remove("fix", { discard: true });
      const [waiting] = await manager.removal.compactTrash();
      assert.equal(waiting.state, "whole");
      assert.match(waiting.problem, /sleep/);
    } finally {
      child.kill();
      await once(child, "exit");
    }
    const [done] = await manager.removal.compactTrash();
    assert.deepEqual([done.state, done.problem], ["compacted", null]);
  });

  it("unregisters a missing worktree alone, and undoes that when its disk is back", async () => {
    const { main, manager, path } = await makeScene();
    const other = await manager.worktrees.create({ name: "other" });
    write(path, { "a.txt": "staged\n" });
    git(path, "add", "a.txt");
    const before = stateOf(path);
    const disk = temporaryFolder();
    fs.renameSync(path, join(disk, "fix"));
    fs.renameSync(other.path, join(disk, "other"));
    await rejectsWith(manager.removal.remove("fix"), "work_at_risk", /a.txt/);
    await manager.removal.remove("fix", { discard: true });
    assert.deepEqual(fs.readdirSync(join(main, ".git", "worktrees")), ["other"]);
    await manager.removal.compactTrash();
    collectGarbage(main);
    fs.renameSync(join(disk, "fix"), path);
    assert.equal((await manager.removal.restore("fix")).health, "ok");
    assert.deepEqual(stateOf(path), before);
  });

  it("removes the record of a worktree that git has pruned", async () => {
    const { main, manager, path } = await makeScene();
    git(main, "worktree", "remove", path);
    assert.equal((await manager.removal.remove("fix")).status, "removed");
  });

  it("removes and restores a foreign worktree of a bare repository, from inside it", async () => {
    const bare = cloneRepository((await makeScene()).main, "--bare");
    const path = join(bare, "..", "theirs");
    git(bare, "worktree", "add", path, "main");
    write(path, { "n.txt": "new" });
    await (await openManager(path)).manager.removal.remove("theirs", { discard: true });
    const restored = await (await openManager(bare)).manager.removal.restore("theirs");
    assert.deepEqual(
      [restored.foreign, restored.branch, read(path, "n.txt")],
      [true, "main", "new"],
    );
  });

  it("can leave no trace of a worktree that holds nothing", async () => {
    const { main, manager, path } = await makeScene();
    const repo = await openRepository(main, {});
    write(path, { "x.log": "" });
    await rejectsWith(removeWithoutTrace(repo, "fix"), "work_at_risk");
    fs.rmSync(join(path, "x.log"));
    await removeWithoutTrace(repo, "fix");
    assert.equal((await manager.worktrees.list({ removed: true })).length, 1);
    assert.deepEqual(fs.readdirSync(join(path, "..", ".wtask", "trash")), []);
    assert.equal(git(main, "for-each-ref", "refs/wtask*"), "");
  });
});
