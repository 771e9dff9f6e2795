import assert from "node:assert/strict";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { openManager } from "../../support/manager";
import { commit, git, makeRepository, read, rejectsWith } from "../../support/sandbox";
import { temporaryFolder, write } from "../../support/sandbox";

const TEAM = { verify: ["node check.js"], symlink: ["cache"] };

/** `project/.bare`, and the default branch's worktree `project/home`. */
function bareProject(team: object | null = TEAM, ...init: string[]) {
  const files = {
    ".gitignore": ".env\ncache/\n",
    ".worktreeinclude": ".env\n",
    "check.js": "process.exit(require('fs').existsSync('bug') ? 1 : 0)",
    ...(team && { ".wtask.json": JSON.stringify(team) }),
  };
  const project = join(temporaryFolder(), "project");
  mkdirSync(project);
  git(project, "clone", "--bare", makeRepository(files, "app", ...init), ".bare");
  write(project, { ".git": "gitdir: ./.bare\n" });
  const home = join(project, "home");
  const addHome = () => {
    git(project, "worktree", "add", home, git(project, "branch", "--show-current"));
    write(home, { ".env": "A=1", "cache/a": "" });
  };
  return { project, home, addHome };
}

describe("in a bare repository", () => {
  it("the default branch's worktree gives the settings and the ignored files", async () => {
    const { project, home, addHome } = bareProject();
    addHome();
    const { manager, warnings } = await openManager(project);
    await manager.setup.approve(manager.setup.pendingApproval());
    const { path } = await manager.workflows.createReady({ name: "a" });
    assert.equal(read(path, ".env"), "A=1");
    assert.equal(realpathSync(join(path, "cache")), join(home, "cache"));
    assert.equal((await manager.setup.variables("a")).WTASK_MAIN, home);
    assert.deepEqual(warnings, []);

    commit(path, { bug: "", ".wtask.json": "{}" });
    const { manager: inside } = await openManager(path);
    assert.equal(inside.setup.pendingApproval(), null);
    assert.equal((await inside.integration.integrate(["a"])).error?.code, "verify_failed");
  });

  it("that worktree keeps its part on another branch", async () => {
    const { project, home, addHome } = bareProject(TEAM, "--initial-branch=develop");
    addHome();
    await (await openManager(project)).manager.worktrees.create({ name: "a" });
    git(home, "switch", "-c", "other");
    const { path } = await (await openManager(project)).manager.worktrees.create({ name: "b" });
    assert.equal(read(path, ".env"), "A=1");
  });

  it("that worktree is found when it comes or moves later", async () => {
    const { project, home, addHome } = bareProject();
    const { manager } = await openManager(project);
    addHome();
    await manager.worktrees.list();
    assert.equal(read((await manager.worktrees.create({ name: "a" })).path, ".env"), "A=1");
    await manager.upkeep.move(home, join(project, "moved"));
    await manager.worktrees.list();
    assert.equal(read((await manager.worktrees.create({ name: "b" })).path, ".env"), "A=1");
  });

  it("that worktree's own ignored files are no copies", async () => {
    const { project, home, addHome } = bareProject();
    addHome();
    const { manager, warnings } = await openManager(project);
    await manager.setup.run(home);
    assert.deepEqual(warnings, []);
    await rejectsWith(manager.removal.remove(home), "work_at_risk");
  });

  it("without that worktree, the team's file is read from the default branch", async () => {
    const { manager } = await openManager(bareProject().project);
    commit((await manager.worktrees.create({ name: "a" })).path, { bug: "" });
    await rejectsWith(manager.integration.integrate(["a"]), "approval_needed");
    await manager.setup.approve(manager.setup.pendingApproval());
    assert.equal((await manager.integration.integrate(["a"])).error?.code, "verify_failed");
  });

  it("a first team file is written into that worktree", async () => {
    const { project, home, addHome } = bareProject(null);
    addHome();
    commit(home, { "package-lock.json": "{}" });
    assert.deepEqual(await (await openManager(project)).manager.setup.init(), {
      path: join(home, ".wtask.json"),
      include: ["/.env"],
      setup: ["npm ci"],
    });
  });

  it("the team's root never puts worktrees among git's own files", async () => {
    const bare = join(temporaryFolder(), "app.git");
    git(".", "clone", "--bare", makeRepository({ ".wtask.json": '{"root": "hooks"}' }), bare);
    const { manager, warnings } = await openManager(bare);
    await manager.worktrees.create({ name: "a" });
    assert.ok(!existsSync(join(bare, "hooks", "a")));
    assert.match(warnings.join(), /"root"/);
  });

  describe("with extensions.worktreeConfig, where git takes every worktree for bare", () => {
    it("a worktree is created, verified, removed and restored", async () => {
      const { project, home, addHome } = bareProject();
      addHome();
      git(project, "config", "extensions.worktreeConfig", "true");
      const { manager } = await openManager(project);
      await manager.setup.approve(manager.setup.pendingApproval());
      const { path } = await manager.workflows.createReady({ name: "a" });
      assert.equal(read(path, ".env"), "A=1");
      commit(path, { "new.txt": "new" });
      await manager.removal.remove("a");
      await manager.removal.restore("a");
      assert.equal(git(path, "status", "--porcelain"), "");
      git(home, "config", "--worktree", "core.bare", "false");
      assert.equal((await manager.integration.integrate(["a"])).error, null);
      assert.equal(read(home, "new.txt"), "new");
    });

    it("a worktree that git made is explained, with a command that mends it", async () => {
      const { project, home, addHome } = bareProject();
      addHome();
      git(project, "config", "extensions.worktreeConfig", "true");
      const { manager } = await openManager(project);
      const mend = "config --worktree core.bare false";
      await rejectsWith(
        manager.integration.commitAll(home, "Add"),
        "taken_for_bare",
        new RegExp(mend),
      );
      git(home, ...mend.split(" "));
      write(home, { "new.txt": "" });
      await manager.integration.commitAll(home, "Add");
    });
  });
});
