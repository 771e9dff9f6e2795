import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { WorktreeManager } from "../../../src/core/manager";
import { thisProcess } from "../../../src/core/system/holder";
import { editLedger, makeProject, openManager } from "../../support/manager";
import { commit, git, rejectsWith, snapshot, temporaryFolder, write } from "../../support/sandbox";

describe("listing worktrees", () => {
  let main: string;
  let manager: WorktreeManager;
  let path: string;
  beforeEach(async () => {
    ({ main, manager } = await makeProject({ "src/a.txt": "a" }));
    ({ path } = await manager.worktrees.create({ name: "fix", newTask: { subject: "Fix" } }));
  });

  const summary = async () =>
    (await manager.worktrees.list()).map(
      ({ name, health, foreign }) => `${name} ${health}${foreign ? " foreign" : ""}`,
    );

  it("gives the same list from any checkout or subfolder, the main checkout first", async () => {
    const listed = await manager.worktrees.list();
    assert.deepEqual(
      listed.map((it) => [it.main, it.path, it.branch, it.target, it.task_id]),
      [
        [true, main, "main", null, null],
        [false, path, "wt/fix", "main", 1],
      ],
    );
    for (const folder of [path, join(path, "src"), join(main, "src"), join(main, ".git")]) {
      assert.deepEqual(await (await openManager(folder)).manager.worktrees.list(), listed);
    }
  });

  it("finds one by name, by path, or as the current one", async () => {
    const inside = (await openManager(join(path, "src"))).manager;
    for (const name of ["fix", path, "..", undefined]) {
      assert.equal((await inside.worktrees.get(name)).path, path);
    }
    for (const name of ["ix", "", "a\0b", "x".repeat(300), "x/".repeat(100_000)]) {
      await rejectsWith(manager.worktrees.get(name), "worktree_not_found", /^.{1,250}$/);
    }
  });

  it("follows what git commands do to a worktree", async () => {
    const moved = join(dirname(main), "moved");
    git(main, "worktree", "move", path, moved);
    git(moved, "switch", "--detach");
    const head = commit(moved, { "b.txt": "b" });
    git(main, "worktree", "lock", "--reason", "two\nlines", moved);
    const it = await manager.worktrees.get("fix");
    assert.deepEqual(
      [it.path, it.branch, it.head, it.locked, it.lock_reason, it.health, it.task_id],
      [moved, null, head, true, "two\nlines", "ok", 1],
    );
  });

  it("finds a worktree whose root has become a link", async () => {
    const elsewhere = join(temporaryFolder(), "root");
    renameSync(dirname(path), elsewhere);
    symlinkSync(elsewhere, dirname(path), "junction");
    const { name, health } = await (await openManager(path)).manager.worktrees.get();
    assert.deepEqual([name, health], ["fix", "ok"]);
  });

  it("counts changed files and commits against the target", async () => {
    commit(path, { "b.txt": "b" });
    commit(main, {});
    commit(main, {});
    write(path, { "src/a.txt": "edited", "new/one": "", "new/two": "", ".env": "ignored" });
    git(main, "config", "status.showUntrackedFiles", "no");
    const [, { changes }] = await manager.worktrees.states(await manager.worktrees.list());
    assert.deepEqual(changes, { files: 3, ahead: 1, behind: 2 });
  });

  it("changes nothing by looking, even where it has never written", async () => {
    rmSync(join(main, ".git", "wtask"), { recursive: true });
    write(path, { "src/a.txt": "a" });
    const before = snapshot(dirname(main));
    const { manager: looker } = await openManager(path);
    await looker.worktrees.states(await looker.worktrees.list({ removed: true }));
    await looker.worktrees.get();
    assert.deepEqual(looker.tasks.list(), []);
    assert.deepEqual(looker.events({ limit: 5 }).events, []);
    assert.deepEqual(snapshot(dirname(main)), before);
  });

  describe("health", () => {
    const interrupt = (holder) =>
      editLedger(main, (it) => (it.worktrees[0].operation = { kind: "move", holder, details: {} }));

    for (const [health, title, act] of [
      ["missing", "its folder is deleted", () => rmSync(path, { recursive: true })],
      ["missing", "git has removed it", () => git(main, "worktree", "remove", path)],
      ["broken", "its link is deleted", () => rmSync(join(path, ".git"))],
      [
        "broken",
        "its link names the main checkout",
        () => {
          rmSync(join(path, ".git"));
          write(path, { ".git": `gitdir: ${join(main, ".git")}\n` });
        },
      ],
      [
        "broken",
        "git's record is gone",
        () => rmSync(join(main, ".git/worktrees"), { recursive: true }),
      ],
      [
        "partial",
        "git was killed adding it",
        () => git(main, "worktree", "lock", "--reason", "initializing", path),
      ],
      [
        "partial",
        "an operation's process died",
        () => interrupt({ ...thisProcess(), started: "1" }),
      ],
    ] as const) {
      it(`is ${health}, and never clean, when ${title}`, async () => {
        act();
        assert.deepEqual(await summary(), ["app ok", `fix ${health}`]);
        const [, { changes }] = await manager.worktrees.states(await manager.worktrees.list());
        assert.equal(changes, null);
        await rejectsWith(manager.worktrees.enter("fix"), "worktree_unhealthy");
      });
    }

    it("is ok but busy while an operation's process lives", async () => {
      interrupt(thisProcess());
      const { health, busy_with } = await manager.worktrees.get("fix");
      assert.deepEqual([health, busy_with], ["ok", "move"]);
      await rejectsWith(manager.worktrees.keep("fix"), "worktree_busy");
      interrupt(null);
      await rejectsWith(manager.worktrees.keep("fix"), "worktree_unhealthy");
    });

    it("does not take another tool's worktree at the same path for ours", async () => {
      git(main, "worktree", "remove", path);
      git(main, "worktree", "add", "--detach", path);
      assert.deepEqual(await summary(), ["app ok", "fix missing", "fix ok foreign"]);
      assert.equal((await manager.worktrees.get("fix")).task_id, null);
    });
  });

  describe("foreign worktrees", () => {
    it("are named after their folder, and stay foreign once kept", async () => {
      git(main, "worktree", "add", "--detach", "../their copy");
      assert.deepEqual(await summary(), ["app ok", "fix ok", "their copy ok foreign"]);
      await manager.worktrees.keep("their copy");
      const { status, foreign, target, base } = await manager.worktrees.get("their copy");
      assert.deepEqual([status, foreign, target, base], ["kept", true, "main", null]);
    });

    it("need their path where a name is ambiguous", async () => {
      const theirs = join(dirname(main), "other", "fix");
      mkdirSync(dirname(theirs));
      git(main, "worktree", "add", theirs);
      const ambiguous = { code: "ambiguous_name", details: { paths: [path, theirs] } };
      await assert.rejects(manager.worktrees.get("fix"), ambiguous);
      assert.equal((await manager.worktrees.get(theirs)).foreign, true);
    });
  });
});
