import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { WorktreeManager } from "../../../src/core/manager";
import { makeProject, openManager } from "../../support/manager";
import { cloneRepository, commit, git, installHook, makeRepository } from "../../support/sandbox";
import { read, rejectsWith, temporaryFolder, withEnvironment, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";

describe("creating a worktree", () => {
  let main: string;
  let manager: WorktreeManager;
  let warnings: string[];
  let create: WorktreeManager["worktrees"]["create"];

  async function use(folder: string) {
    main = folder;
    ({ manager, warnings } = await openManager(folder));
    ({ create } = manager.worktrees);
  }
  beforeEach(() => use(makeRepository()));

  const branches = () => git(main, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads");

  /** Asserts the failure, and that git and the ledger are as before. */
  async function refuses(request: Parameters<typeof create>[0], code: string, message?: RegExp) {
    const state = async () => [
      git(main, "for-each-ref"),
      await manager.worktrees.list({ removed: true }),
      manager.tasks.list(),
    ];
    const before = await state();
    await rejectsWith(create(request), code, message);
    assert.deepEqual(await state(), before);
  }

  it("checks out a new branch beside the repository and binds the task", async () => {
    write(main, { "README.md": "Unfinished" });
    await manager.tasks.add({ subject: "Fix the café's login!" });
    const made = await create({ taskId: 1 });
    assert.deepEqual(
      [made.path, made.branch, made.base, made.target, made.task_id, made.existed],
      [
        join(`${main}.worktrees`, "fix-the-cafes-login"),
        "wt/fix-the-cafes-login",
        { ref: "main", commit: git(main, "rev-parse", "HEAD") },
        "main",
        1,
        false,
      ],
    );
    assert.equal(git(made.path, "status", "--porcelain"), "");
    assert.equal(read(made.path, "README.md"), "# App\n");
    assert.equal(read(main, "README.md"), "Unfinished");
  });

  it("started in a worktree, takes its commit and target but does not nest", async () => {
    const first = await create({ name: "first" });
    const head = commit(first.path, { "a.txt": "a" });
    const second = await (
      await openManager(first.path)
    ).manager.worktrees.create({ name: "second" });
    assert.deepEqual(
      [dirname(second.path), second.head, second.target],
      [dirname(first.path), head, "main"],
    );
  });

  describe("names", () => {
    it("keep a team's own convention", async () => {
      const { branch, path } = await create({ name: "feature/login" });
      assert.deepEqual(
        [branch, path],
        ["feature/login", join(`${main}.worktrees`, "feature+login")],
      );
    });

    it("are proposed from any subject", async () => {
      const nameFor = async (subject: string) => (await create({ newTask: { subject } })).name;
      assert.equal(await nameFor("修复登录"), "task-1");
      assert.equal(await nameFor("Fix"), "fix");
      assert.equal(await nameFor("FIX"), "fix-2");
      assert.equal(await nameFor("CON"), "task-4");
      assert.equal(
        await nameFor("Make search work offline, and tell the user about it"),
        "make-search-work-offline",
      );
      assert.equal(
        await nameFor("Show the delivery date of an order in the confirmation"),
        "show-the-delivery-date-of-an-order",
      );
    });

    it("are refused where git or some platform cannot have them", async () => {
      git(main, "remote", "add", "origin", main);
      const names = [
        "",
        "a..b",
        "x.lock",
        "x.",
        ".git",
        "--force",
        "CON",
        "a/nul.txt",
        "../up",
        "/a",
        "a//b",
        "a b",
        "é",
        "a\n",
        "x".repeat(65),
        "origin/x",
        "refs/heads/x",
      ];
      for (const name of names) await refuses({ name }, "invalid_name");
      assert.ok(!existsSync(`${main}.worktrees`));
    });

    it("are refused where they collide", async () => {
      await create({ name: "fix" });
      await refuses({ name: "Fix" }, "name_taken", /letter case/);
      git(main, "branch", "team");
      await refuses({ name: "team/x" }, "branch_conflict", /"team"/);
      write(`${main}.worktrees`, { "taken/file": "mine" });
      await refuses({ name: "taken" }, "path_taken");
      assert.equal(read(`${main}.worktrees`, "taken", "file"), "mine");
    });
  });

  describe("asked again", () => {
    it("returns the same worktree for the same request, or for one with no base", async () => {
      await manager.tasks.add({ subject: "Fix" });
      const { key } = await create({ name: "fix", from: "main", taskId: 1 });
      commit(main, {});
      for (const request of [
        { name: "fix", from: "main", taskId: 1 },
        { name: "fix" },
        { taskId: 1 },
      ]) {
        const again = await create(request);
        assert.deepEqual([again.key, again.existed], [key, true]);
      }
    });

    it("refuses another base, branch or task under that name", async () => {
      await create({ name: "fix", newTask: { subject: "Fix" } });
      await manager.tasks.add({ subject: "Other" });
      commit(main, {});
      git(main, "branch", "other");
      await refuses({ name: "fix", from: "other" }, "name_taken");
      await refuses({ name: "fix", branch: "other" }, "name_taken");
      await refuses({ name: "fix", taskId: 2 }, "name_taken");
      await refuses({ name: "again", taskId: 1 }, "task_bound");
    });

    it("never resets a leftover branch, and can continue on it", async () => {
      git(main, "switch", "-c", "wt/fix");
      const tip = commit(main, { "work.txt": "work" });
      await refuses({ branch: "wt/fix" }, "branch_in_use");
      git(main, "switch", "main");
      await refuses({ name: "fix" }, "branch_exists");
      const { name, head, target } = await create({ branch: "wt/fix" });
      assert.deepEqual([name, head, target], ["fix", tip, "main"]);
    });
  });

  describe("the base", () => {
    it("is named in the error when it is wrong", async () => {
      await refuses({ name: "a", from: "nope" }, "unknown_ref", /nope/);
      await refuses({ name: "a", from: "--all" }, "unknown_ref");
      await refuses({ name: "a", from: "HEAD:README.md" }, "unknown_ref");
      await refuses({ name: "a", from: "^HEAD" }, "unknown_ref");
      await refuses({ name: "a", branch: "ma*" }, "unknown_branch");
      await refuses({ name: "a", taskId: 7 }, "task_not_found");
    });

    it("must exist: an unborn HEAD is explained", async () => {
      const empty = temporaryFolder();
      git(empty, "init");
      await use(empty);
      await refuses({ name: "a", newTask: { subject: "Never added" } }, "no_commit");
    });

    it("is not tracked, so that a push cannot update it", async () => {
      await use(cloneRepository(main));
      const config = read(main, ".git", "config");
      assert.equal((await create({ name: "fix", from: "origin/main" })).target, "main");
      assert.equal(read(main, ".git", "config"), config);
    });

    it("can be a tag, in packed refs, with a default branch of another name", async () => {
      await use(makeRepository({}, "app", "--initial-branch=develop"));
      git(main, "tag", "-am", "One", "v1");
      const tagged = git(main, "rev-parse", "HEAD");
      commit(main, {});
      git(main, "gc");
      const { base, target } = await create({ name: "fix", from: "v1" });
      assert.deepEqual([base, target], [{ ref: "v1", commit: tagged }, "develop"]);
    });

    it("is the branch, not a tag of the same name, when continuing on it", async () => {
      git(main, "tag", "same");
      const tip = commit(main, {});
      git(main, "branch", "same");
      const { head, branch } = await create({ branch: "same" });
      assert.deepEqual([head, branch], [tip, "same"]);
    });
  });

  it("runs post-checkout as git would, and survives its failure", async () => {
    installHook(main, "post-checkout", 'echo "$@" > hook-ran; echo Broken hook >&2; exit 1');
    const { path, head, health } = await create({ name: "fix" });
    assert.equal(read(path, "hook-ran"), `${"0".repeat(40)} ${head} 1\n`);
    assert.equal(health, "ok");
    assert.match(warnings.join(), /Broken hook/);
  });

  it("leaves nothing behind when the checkout fails", async () => {
    commit(main, { ".gitattributes": "*.md filter=broken" });
    git(main, "config", "filter.broken.smudge", "false");
    git(main, "config", "filter.broken.clean", "cat");
    git(main, "config", "filter.broken.required", "true");
    await refuses({ name: "fix", newTask: { subject: "Fix" } }, "git_failed", /filter/);
    assert.ok(!existsSync(join(`${main}.worktrees`, "fix")));
    assert.equal(manager.events({ limit: 1 }).events[0].event, "worktree.create.failed");
  });

  it("called from a hook, touches neither the caller's index nor its repository", async () => {
    const caller = await makeProject({ "other.txt": "other" });
    const GIT_DIR = join(caller.main, ".git");
    const GIT_INDEX_FILE = join(GIT_DIR, "index");
    const index = readFileSync(GIT_INDEX_FILE);
    const { path } = await withEnvironment(
      { GIT_DIR, GIT_INDEX_FILE, GIT_WORK_TREE: caller.main },
      async () => {
        await use(main);
        return create({ name: "fix" });
      },
    );
    assert.equal(git(path, "status", "--porcelain"), "");
    assert.equal(branches(), "main\nwt/fix");
    assert.deepEqual(readFileSync(GIT_INDEX_FILE), index);
  });

  it("makes 16 at once, and the same one only once", async () => {
    await use(cloneRepository(main));
    const names = Array.from({ length: 16 }, (_, index) => `w${Math.min(index, 12)}`);
    const made = await Promise.all(
      names.map((name) => wtaskJson(main, "create", name, "--from", "origin/main")),
    );
    assert.equal(made.filter(({ existed }) => !existed).length, 13);
    for (const { path } of made) assert.equal(git(path, "status", "--porcelain"), "");
    assert.equal(branches().split("\n").length, 14);
    assert.deepEqual(
      (await manager.worktrees.list()).map(({ health }) => health),
      Array(14).fill("ok"),
    );
  });
});
