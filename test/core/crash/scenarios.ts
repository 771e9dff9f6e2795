import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { WorktreeManager } from "../../../src/core/manager";
import { makeProject } from "../../support/manager";
import { commit, git, read, write } from "../../support/sandbox";

/** One operation, and what must hold after it was cut short and `doctor --fix` has run. */
export interface Scenario {
  /** Holds the repository and its worktrees. */
  sandbox: string;
  main: string;
  args: string[];
  /** A copy of its files has new change times, with which the operation would do less. */
  dependsOnTimes?: boolean;
  /** `succeeded` is what the command itself reported. */
  check(manager: WorktreeManager, succeeded: boolean): Promise<void>;
}

/** `otherDisk` is an empty folder on another file system than the repository's. */
type Prepare = (otherDisk: string) => Promise<Scenario>;

export const SCENARIOS: Record<string, Prepare> = {
  create: () => create(),
  remove: () => remove(),
  "remove across disks": remove,
  restore: () => restore(),
  "restore across disks": restore,
  compact,
  rename: () => relocate(["rename", "fix", "login"]),
  move: () => relocate(["move", "fix", "../elsewhere"]),
  "move across disks": (otherDisk) => relocate(["move", "fix", join(otherDisk, "fix")]),
  integrate,
  update: () => update(["fix"]),
  "update by rebase": () => update(["fix", "--rebase"]),
  "update of all": () => update(["--all"]),
};

/** With a spare, that is of an older commit, so that git has files to change, add and delete. */
export async function create({ spare = false } = {}): Promise<Scenario> {
  const { main, manager } = await makeProject({ ".worktreeinclude": ".env\n" });
  if (spare) {
    commit(main, { "a.md": "old\n", "gone/b.md": "old\n", "z.md": "old\n" });
    await manager.spare.prepare();
    git(main, "rm", "-r", "gone");
    commit(main, { "a.md": "new\n", "new/c.txt": "new\n", "z.md": "new\n" });
  }
  write(main, { ".env": "SECRET=1\n" });
  await manager.tasks.add({ subject: "Fix it" });
  const before = fingerprint(main);
  return {
    ...placesOf(main),
    args: ["create", "fix", "--task", "1"],
    check: async (manager, succeeded) => {
      assert.deepEqual(fingerprint(main), before);
      // It was finished or undone, so the same request goes through, with no branch in the way.
      const { path, task_id, existed, setup } = await manager.worktrees.create({
        name: "fix",
        taskId: 1,
      });
      assert.ok(existed || !succeeded);
      assert.equal(task_id, 1);
      assert.equal(git(path, "status", "--short"), "");
      if (setup && setup.state !== "done") await manager.setup.run("fix");
      assert.equal(read(path, ".env"), "SECRET=1\n");
    },
  };
}

async function remove(otherDisk?: string): Promise<Scenario> {
  const { main, before } = await projectWithWork(otherDisk);
  return {
    ...placesOf(main),
    args: ["remove", "fix", "--discard", "--complete-task"],
    check: async (manager, succeeded) => {
      if (succeeded) assert.equal((await manager.worktrees.get("fix")).status, "removed");
      await assertAllThere(manager, before);
    },
  };
}

async function restore(otherDisk?: string): Promise<Scenario> {
  const { main, manager, before } = await projectWithWork(otherDisk);
  await manager.removal.remove("fix", { discard: true, task: "complete" });
  await manager.removal.compactTrash();
  git(main, "branch", "-D", "wt/fix");
  collectGarbage(main);
  return {
    ...placesOf(main),
    args: ["restore", "fix"],
    check: async (manager, succeeded) => {
      if (succeeded) assert.equal((await manager.worktrees.get("fix")).status, "active");
      await assertAllThere(manager, before);
    },
  };
}

async function compact(): Promise<Scenario> {
  const { main, manager, before } = await projectWithWork();
  await manager.removal.remove("fix", { discard: true, task: "complete" });
  return {
    ...placesOf(main),
    args: ["trash", "compact"],
    dependsOnTimes: true,
    check: (manager) => assertAllThere(manager, before),
  };
}

async function relocate(args: string[]): Promise<Scenario> {
  const { main, before, key, path } = await projectWithWork();
  return {
    ...placesOf(main),
    args,
    check: async (manager, succeeded) => {
      const now = await manager.worktrees.get(key);
      const moved = now.path !== path;
      assert.ok(moved || !succeeded);
      assert.equal(fs.existsSync(path), !moved);
      assert.equal(
        git(main, "branch", "--list", "--format=%(refname:short)", "wt/*"),
        `wt/${now.name}`,
      );
      assert.match(git(main, "reflog", now.branch), /commit: Change/);
      await assertAllThere(manager, before, key);
    },
  };
}

async function integrate(): Promise<Scenario> {
  const { main, manager } = await makeProject({ "mine.txt": "committed\n" });
  const { path } = await manager.worktrees.create({ name: "fix", newTask: { subject: "Fix it" } });
  commit(path, { "README.md": "# Fixed\n", "src/new.txt": "new\n" });
  commit(main, { "other.txt": "meanwhile\n" });
  write(main, { "mine.txt": "uncommitted\n" });
  const before = { main: fingerprint(main), worktree: fingerprint(path) };
  return {
    ...placesOf(main),
    args: ["integrate", "fix"],
    check: async (manager, succeeded) => {
      assert.deepEqual(fingerprint(path), before.worktree);
      if (git(main, "rev-parse", "HEAD") === before.main.head) {
        assert.ok(!succeeded);
        assert.deepEqual(fingerprint(main), before.main);
        await manager.integration.integrate(["fix"]);
      }
      assert.equal(git(main, "status", "--short"), " M mine.txt");
      assert.deepEqual(
        [read(main, "README.md"), read(main, "mine.txt")],
        ["# Fixed\n", "uncommitted\n"],
      );
      assert.equal((await manager.tasks.get(1)).integration.commit, git(main, "rev-parse", "HEAD"));
    },
  };
}

async function update(args: string[]): Promise<Scenario> {
  const { main, manager } = await makeProject({ "gone.txt": "old\n", ".gitignore": ".env\n" });
  const { path } = await manager.worktrees.create({ name: "fix" });
  commit(path, { "mine.txt": "first\n" });
  commit(path, { "mine.txt": "second\n" });
  write(path, { ".env": "SECRET=1\n" });
  git(main, "rm", "gone.txt");
  commit(main, { "README.md": "# Changed\n", "src/new.txt": "new\n" });
  const before = fingerprint(path);
  return {
    ...placesOf(main),
    args: ["update", ...args],
    check: async ({ worktrees, integration }, succeeded) => {
      const { branch, paused } = await worktrees.get("fix");
      assert.deepEqual([branch, paused, git(path, "status", "--short")], ["wt/fix", null, ""]);
      if (git(path, "rev-parse", "HEAD") === before.head) {
        assert.ok(!succeeded);
        assert.deepEqual(fingerprint(path), before);
        await integration.updateFromTarget("fix", { rebase: args.includes("--rebase") });
      }
      assert.equal(git(path, "diff", "--name-only", "main"), "mine.txt");
      await integration.undoUpdates(["fix"]);
      assert.deepEqual(fingerprint(path), before);
    },
  };
}

/** The worktree "fix", with a task and each common kind of work that exists only there. */
export async function projectWithWork(otherDisk?: string) {
  const { main, manager } = await makeProject();
  const created = await manager.worktrees.create({ name: "fix", newTask: { subject: "Fix it" } });
  const { key } = created;
  const { path } = otherDisk ? await manager.upkeep.move(key, join(otherDisk, "fix")) : created;
  commit(path, { "src/done.txt": "committed\n" });
  write(path, { "staged.txt": "staged\n" });
  git(path, "add", "staged.txt");
  write(path, { "staged.txt": "changed again\n", ".env": "SECRET=2\n", "node_modules/a.js": "" });
  fs.chmodSync(join(path, ".env"), 0o600);
  fs.symlinkSync("README.md", join(path, "link"));
  return { main, manager, key, path, before: fingerprint(path) };
}

/** The work is in the worktree, or comes back from the trash even after a garbage collection. */
async function assertAllThere(manager: WorktreeManager, before: object, name = "fix") {
  collectGarbage(manager.location.mainPath);
  let worktree = await manager.worktrees.get(name);
  if (worktree.status === "removed") worktree = await manager.removal.restore(name);
  assert.deepEqual(fingerprint(worktree.path), before);
  assert.equal(git(worktree.path, "show", ":staged.txt"), "staged");
  const { status, worktree: bound } = await manager.tasks.get(1);
  assert.deepEqual([status, bound], ["pending", worktree.name]);
  const beside = fs.readdirSync(dirname(worktree.path));
  assert.deepEqual(
    beside.filter((it) => it.startsWith(".wtask-")),
    [],
  );
}

function collectGarbage(main: string) {
  git(main, "reflog", "expire", "--expire=now", "--all");
  git(main, "prune", "--expire=now");
}

/** Every byte, mode and link but for installed packages, with the index and the commit. */
function fingerprint(top: string) {
  const files = fs
    .readdirSync(top, { recursive: true, encoding: "utf8" })
    .filter((name) => !/^(\.git|node_modules)(\/|$)/.test(name))
    .sort()
    .map((name) => {
      const stats = fs.lstatSync(join(top, name));
      if (stats.isDirectory()) return `${name}/`;
      if (stats.isSymbolicLink()) return `${name} -> ${fs.readlinkSync(join(top, name))}`;
      return `${name} ${stats.mode.toString(8)} ${read(top, name)}`;
    });
  return { files, index: git(top, "ls-files", "--stage"), head: git(top, "rev-parse", "HEAD") };
}

function placesOf(main: string) {
  return { main, sandbox: dirname(main) };
}
