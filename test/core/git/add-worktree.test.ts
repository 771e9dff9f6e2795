import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  existsSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { addWorktree } from "../../../src/core/git/add-worktree";
import { readGitSettings } from "../../../src/core/git/settings";
import { openRepository } from "../../../src/core/model/open-repository";
import { WorktreeManager } from "../../../src/core/manager";
import { makeProject, openManager } from "../../support/manager";
import {
  commit,
  git,
  itOnUnix,
  makeRepository,
  read,
  rejectsWith,
  temporaryFolder,
  write,
} from "../../support/sandbox";
import { LAYOUTS } from "../whole/layouts";

function after(main: string | null, ...commands: string[][]) {
  for (const args of main ? commands : []) git(main, ...args);
  return main;
}

const plain = () => makeRepository({ "src/a.txt": "a\n" });
const sharedAs = (value: string) => ["config", "core.sharedRepository", value];
const SPARSE = ["sparse-checkout", "set", "src"];

const CASES: Record<string, () => string | null> = {
  plain,
  ...Object.fromEntries(
    ["bare", "a submodule", "reftable", "relative links", "SHA-256"].map((it) => [it, LAYOUTS[it]]),
  ),
  "no reflogs": () => after(plain(), ["config", "core.logAllRefUpdates", "false"]),
  "sparse, shared with a group": () => after(plain(), SPARSE, sharedAs("group")),
  "sparse, with a mode of its own": () => after(plain(), SPARSE, sharedAs("0640")),
  "reftable, shared with all": () => after(LAYOUTS.reftable(), sharedAs("all")),
  "a sparse submodule": () => after(LAYOUTS["a submodule"](), SPARSE),
  "bare, with settings of its own": () =>
    after(
      LAYOUTS.bare(),
      ["config", "extensions.worktreeConfig", "true"],
      ["config", "--worktree", "core.bare", "true"],
      ["config", "--unset", "core.bare"],
      ["config", "--worktree", "user.name", "Own"],
    ),
};

/** The record and the folder, with modes. Reflogs and tables hold times, so git reads those out. */
function pictureOf(path: string) {
  const gitDir = git(path, "rev-parse", "--absolute-git-dir");
  const describe = (file: string) => {
    const stats = statSync(file);
    const isText = stats.isFile() && !/[/\\](logs|reftable)[/\\]/.test(file);
    const name = file.replace(/0x\w+-0x\w+-\w+/, "table");
    return `${name} ${stats.mode.toString(8)} ${isText ? read(file) : ""}`;
  };
  const inRecord = readdirSync(gitDir, { recursive: true, encoding: "utf8" })
    // Git 2.39 makes this folder only when it needs it, and a bare one logs HEAD only later.
    .filter((name) => name !== "refs" && !(/^logs/.test(name) && isBare(gitDir)))
    .map((name) => join(gitDir, name));
  const around = [dirname(gitDir), gitDir, dirname(path), path, join(path, ".git")];
  return {
    files: [...around, ...inRecord].map(describe).sort(),
    head: git(path, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
    reflog: isBare(gitDir) || git(path, "reflog", "--format=%H %gn %gs"),
    settings: git(path, "config", "--list").split("\n").sort(),
    listed: git(path, "worktree", "list", "--porcelain"),
  };
}

const isBare = (gitDir: string) =>
  git(dirname(dirname(gitDir)), "rev-parse", "--is-bare-repository") === "true";

async function compare(main: string, folder: string, detached: boolean) {
  const repo = await openRepository(main, {});
  const path = join(temporaryFolder(), "new", folder);
  const tip = git(main, "rev-parse", "HEAD");
  git(main, "branch", "--force", "topic");
  const config = read(repo.commonDir, "config");

  const start = detached ? ["--detach", path, tip] : [path, "topic"];
  git(main, "worktree", "add", "--no-checkout", ...start);
  const expected = pictureOf(path);
  rmSync(dirname(path), { recursive: true });
  git(main, "worktree", "prune");
  write(repo.commonDir, { config });

  const settings = (await readGitSettings(repo)).values;
  const { store } = repo;
  const head = detached ? { commit: tip } : { branch: "topic" };
  await store.locked(() =>
    addWorktree(repo, { drafts: store.folder, path, head, settings, furnish() {} }),
  );
  assert.deepEqual(pictureOf(path), expected);
  git(main, "worktree", "remove", "--force", path);
}

describe("a record that appears by one rename", () => {
  for (const [name, make] of Object.entries(CASES)) {
    it(`is what git worktree add makes: ${name}`, async function () {
      const main = make();
      if (!main) this.skip();
      await compare(main, "fix", false);
      await compare(main, "fix", true);
    });
  }

  it("gets the name that git would choose", async () => {
    const main = plain();
    for (const name of ["fix", "fix1"]) {
      git(main, "worktree", "add", "--detach", join(temporaryFolder(), name));
    }
    for (const folder of ["fix", ".my  fix..2.lock.lock", "a@{b}[c]^~", "修复+login"]) {
      await compare(main, folder, false);
    }
  });

  it("is left to git where refs are stored outside the git folder", async function () {
    const main = plain();
    const storage = `files://${temporaryFolder()}`;
    git(main, "config", "core.repositoryFormatVersion", "1");
    git(main, "config", "extensions.refStorage", storage);
    const head = spawnSync("git", ["symbolic-ref", "HEAD", "refs/heads/main"], { cwd: main });
    if (head.status !== 0) this.skip();
    commit(main, {});
    const { path } = await (await openManager(main)).manager.worktrees.create({ name: "fix" });
    assert.equal(git(path, "status", "--short", "--branch"), "## wt/fix");
  });

  it("never upgrades a repository that git could then not open", async () => {
    const { main, manager } = await makeProject();
    git(main, "config", "extensions.unknownToGit", "true");
    git(main, "config", "worktree.useRelativePaths", "true");
    // Git 2.48 and later refuse, and older ones ignore the setting.
    await manager.worktrees.create({ name: "fix" }).catch(() => null);
    assert.equal(git(main, "config", "--local", "core.repositoryFormatVersion"), "0");
    assert.deepEqual((await manager.upkeep.doctor()).problems, []);
  });

  for (const [version, byGit] of [
    ["2.56.1", false],
    ["2.57.0", true],
    ["3.0.0", true],
  ] as const) {
    itOnUnix(`is ${byGit ? "left to" : "written for"} git ${version}`, async () => {
      const [main, gitPath] = [plain(), join(temporaryFolder(), "git")];
      const script = `for word; do [ "$word" = version ] && exec echo git version ${version}; done`;
      writeFileSync(gitPath, `#!/bin/sh\n${script}\nexec git "$@"\n`, { mode: 0o755 });
      const calls: string[] = [];
      const onGitCall = ({ args }) => calls.push(args.join(" "));
      const manager = await WorktreeManager.open(main, { gitPath, onGitCall });
      const { path } = await manager.worktrees.create({ name: "fix" });
      assert.equal(
        calls.some((call) => call.includes("worktree add")),
        byGit,
      );
      assert.equal(git(path, "status", "--short", "--branch"), "## wt/fix");
      commit(path, { "b.txt": "b\n" });
      assert.equal((await manager.integration.integrate(["fix"])).error, null);
      assert.deepEqual((await manager.upkeep.doctor()).problems, []);
    });
  }

  it("is left to git where our own folder is a link", async () => {
    const { main, manager } = await makeProject();
    await manager.tasks.add({ subject: "Fix" });
    const [store, elsewhere] = [join(main, ".git", "wtask"), join(temporaryFolder(), "store")];
    renameSync(store, elsewhere);
    symlinkSync(elsewhere, store, "junction");
    const { path } = await manager.worktrees.create({ name: "fix" });
    assert.equal(git(path, "status", "--short", "--branch"), "## wt/fix");
  });

  it("is refused for a branch that a bisect will go back to", async () => {
    const { main, manager } = await makeProject();
    const { path } = await manager.worktrees.create({ name: "one" });
    for (const text of ["a", "b", "c"]) commit(path, { "a.txt": text });
    git(path, "bisect", "start", "HEAD", "main");
    await rejectsWith(manager.worktrees.create({ name: "two", branch: "wt/one" }), "branch_in_use");
    assert.ok(!existsSync(join(main, ".git", "worktrees", "two")));
  });
});
