import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import which from "which";
import { isAsWeMadeIt } from "../../../src/core/setup/made-by-us";
import { editLedger, makeProject, openManager } from "../../support/manager";
import {
  cloneRepository,
  commit,
  git,
  installHook,
  itOnUnix,
  makeRepository,
} from "../../support/sandbox";
import { read, rejectsWith, temporaryFolder, withEnvironment, write } from "../../support/sandbox";

const IGNORED = ".env\n*.local*\nnode_modules/\nsecrets/\ncache/\n.venv/\n.worktrees/\n";
const ignoredIn = (path: string) =>
  git(path, "ls-files", "-oi", "--exclude-standard").split("\n").filter(Boolean);

async function projectWith(tracked: Record<string, string>, ignored: Record<string, string> = {}) {
  const project = await makeProject({ ".gitignore": IGNORED, ...tracked });
  write(project.main, ignored);
  return {
    ...project,
    create: (request = {}) => project.manager.worktrees.create({ name: "a", ...request }),
  };
}

describe("a new worktree's files", () => {
  it("can be named as paths, with ./, backslashes or an indent", async () => {
    const include = ["  ./.env", "secrets\\*.pem", ".\\cache\\a", "!./secrets/old.pem"];
    const ignored = [".env", "cache/a", "secrets/k.pem", "secrets/old.pem", "web/.env"];
    const { create } = await projectWith(
      { ".wtask.json": JSON.stringify({ include }) },
      Object.fromEntries(ignored.map((name) => [name, ""])),
    );
    assert.deepEqual(ignoredIn((await create()).path), ignored.slice(0, 3));
  });

  it("are those that a pattern names and git ignores", async () => {
    const { create } = await projectWith(
      {
        ".worktreeinclude":
          "\ufeff# Ours\r\n\r\n.env\r\nsecrets/k.json\r\nnotes.txt\r\n*.local\r\n!b.local",
        "web/x": "",
        ".wtask.json": '{"include": ["cache/"]}',
      },
      Object.fromEntries(
        [
          ".env",
          "web/.env",
          "secrets/k.json",
          "secrets/other",
          "notes.txt",
          "a.local",
          "b.local",
          "cache/a/b",
          "node_modules/p/.env",
          ".claude/settings.local.json",
        ].map((it) => [it, it]),
      ),
    );
    const { path, setup } = await create();
    assert.deepEqual(ignoredIn(path), [
      ".claude/settings.local.json",
      ".env",
      "a.local",
      "cache/a/b",
      "secrets/k.json",
      "web/.env",
    ]);
    assert.deepEqual(
      [git(path, "status", "--porcelain"), read(path, "web/.env"), setup],
      ["", "web/.env", null],
    );
  });

  it("are found through wildcard folders, however many stars a pattern has", async () => {
    const { create } = await projectWith(
      { ".worktreeinclude": `c*e/*/k\ncache/${"*a".repeat(30)}b/k` },
      { [`cache/${"a".repeat(90)}/k`]: "" },
    );
    assert.equal(ignoredIn((await create()).path).length, 1);
  });

  it("match however an accent is spelt", async () => {
    const { create } = await projectWith(
      { ".worktreeinclude": "cache/cafe\u0301/" },
      { "cache/caf\u00e9/a": "a" },
    );
    assert.equal(read((await create()).path, "cache/caf\u00e9/a"), "a");
  });

  it("can be named by VS Code's globs", async () => {
    const { create } = await projectWith(
      { "web/x": "" },
      { ".env": "", "web/.env": "", "web/a.local": "", "secrets/a/b": "" },
    );
    const { path } = await create({ includeGlobs: [".env", "**/*.{local,x}", "secrets/**"] });
    assert.deepEqual(ignoredIn(path), [".env", "secrets/a/b", "web/a.local"]);
  });

  it("never come from a nested worktree, or from a Python environment", async () => {
    const { create, warnings } = await projectWith(
      { ".worktreeinclude": "*\n.venv/" },
      {
        ".env": "",
        ".worktrees/.wtask/trash/.env": "",
        ".venv/pyvenv.cfg": "",
        "cache/repo/.git": "",
        "cache/repo/.env": "",
        "node_modules/a": "",
      },
    );
    await create({ name: "first" });
    assert.deepEqual(ignoredIn((await create()).path), [".env"]);
    assert.match(warnings.join(), /\.venv was not copied/);
  });

  itOnUnix("keep their modes, and links stay links", async () => {
    const { main, create } = await projectWith(
      { ".worktreeinclude": "node_modules\nsecrets/\n.env" },
      { "node_modules/p/cli": "x", "secrets/k": "" },
    );
    fs.chmodSync(join(main, "node_modules/p/cli"), 0o755);
    fs.chmodSync(join(main, "secrets"), 0o700);
    fs.symlinkSync("p/cli", join(main, "node_modules/bin"));
    write(join(main, ".."), { "shared.env": "shared" });
    fs.symlinkSync("../shared.env", join(main, ".env"));
    const { path } = await create();
    assert.equal(fs.readlinkSync(join(path, "node_modules/bin")), "p/cli");
    assert.deepEqual(
      ["node_modules/p/cli", "secrets"].map((it) => fs.statSync(join(path, it)).mode & 0o777),
      [0o755, 0o700],
    );
    assert.equal(read(path, ".env"), "shared");
  });

  itOnUnix("never overwrite a tracked file or pass through a tracked link", async () => {
    const { main, create } = await projectWith({
      ".worktreeinclude": ".env\nsecrets/",
      ".wtask.json": '{"symlink": ["secrets/deep"]}',
    });
    const outside = temporaryFolder();
    git(main, "switch", "-c", "other");
    fs.symlinkSync(outside, join(main, "secrets"));
    commit(main, { ".env": "tracked", ".gitignore": "" });
    git(main, "switch", "main");
    write(main, { ".env": "mine", "secrets/k": "", "secrets/deep/k": "" });
    const { path } = await create({ from: "other" });
    assert.deepEqual([read(path, ".env"), fs.readdirSync(outside)], ["tracked", []]);
  });

  it("stay ignored on a branch that lacks the rule", async () => {
    const { main, create } = await projectWith({ ".worktreeinclude": ".env\nsecrets/" });
    git(main, "switch", "-c", "old");
    commit(main, { ".gitignore": "" });
    git(main, "switch", "main");
    write(main, { ".env": "", "secrets/k": "", "fresh/.env": "" });
    const { path } = await create({ from: "old" });
    assert.deepEqual([git(path, "status", "--porcelain"), ignoredIn(path).length], ["", 3]);
    write(main, { "fresh/code.js": "" });
    assert.equal(git(main, "status", "--porcelain"), "?? fresh/");
  });

  it("are known as ours until they are edited, whatever becomes of the original", async () => {
    const { main, create } = await projectWith({ ".worktreeinclude": ".env" }, { ".env": "A=1" });
    const { path } = await create();
    const facts = { path, gitDir: git(path, "rev-parse", "--absolute-git-dir") };
    write(main, { ".env": "A=2" });
    assert.deepEqual(
      [isAsWeMadeIt(facts, ".env"), isAsWeMadeIt(facts, "README.md")],
      [true, false],
    );
    write(path, { ".env": "A=3" });
    assert.equal(isAsWeMadeIt(facts, ".env"), false);
  });

  it("are completed by a second setup, which overwrites nothing", async () => {
    const { main, manager, create } = await projectWith(
      { ".worktreeinclude": ".env\n*.local" },
      { ".env": "main" },
    );
    const { path } = await create();
    write(path, { ".env": "edited" });
    write(main, { "new.local": "new" });
    await manager.setup.run("a");
    assert.deepEqual([read(path, ".env"), read(path, "new.local")], ["edited", "new"]);
  });

  it("include linked folders, which git does not see", async () => {
    const { main, create, warnings } = await projectWith(
      { ".wtask.json": '{"symlink": ["node_modules", "src", "absent"]}', "src/a": "" },
      { "node_modules/a": "" },
    );
    const { path } = await create();
    assert.equal(fs.realpathSync(join(path, "node_modules")), join(main, "node_modules"));
    assert.equal(git(path, "status", "--porcelain"), "");
    assert.match(warnings.join(), /absent was not linked.*src was not linked/);
  });

  it("include no link through which npm ci would empty the main checkout", async () => {
    const { manager, create } = await projectWith({}, { "node_modules/a": "" });
    await manager.setup.updatePrivateConfig({ symlink: ["node_modules"], setup: ["npm ci"] });
    assert.ok(!fs.existsSync(join((await create()).path, "node_modules")));
  });

  describe("in a sparse checkout", () => {
    const tracked = { "web/a": "", "api/a": "", ".worktreeinclude": ".env" };

    it("are those of the chosen folders", async () => {
      const { main, create } = await projectWith(tracked, {
        ".env": "",
        "web/.env": "",
        "api/.env": "",
      });
      await rejectsWith(create({ sparse: ["wbe"] }), "unknown_folder", /wbe/);
      const { path } = await create({ sparse: ["web/"] });
      assert.deepEqual(
        [ignoredIn(path), fs.existsSync(join(path, "api")), git(path, "status", "--porcelain")],
        [[".env", "web/.env"], false, ""],
      );
      assert.ok(fs.existsSync(join(main, "api/a")));
      await rejectsWith(create({ sparse: ["api"] }), "name_taken");
    });

    it("do not depend on the main checkout's patterns", async () => {
      const { main, create } = await projectWith(tracked);
      git(main, "sparse-checkout", "set", "web");
      assert.ok(fs.existsSync(join((await create()).path, "api/a")));
      const { path } = await create({ name: "b", sparse: ["api"] });
      assert.deepEqual(
        [fs.existsSync(join(path, "web")), git(main, "sparse-checkout", "list")],
        [false, "web"],
      );
    });
  });

  it("include the main checkout's submodules, nested ones too, with no network", async () => {
    const [inner, library, unused] = [
      makeRepository({ "inner.txt": "inner" }),
      makeRepository(),
      makeRepository(),
    ];
    git(library, "submodule", "add", inner, "inner");
    commit(library, {});
    const origin = makeRepository();
    git(origin, "submodule", "add", library, "my lib");
    git(origin, "submodule", "add", unused, "unused");
    commit(origin, {});
    const main = cloneRepository(origin);
    git(main, "submodule", "update", "--init", "--recursive", "my lib");
    git(join(main, "my lib"), "branch", "unpushed");
    git(main, "config", "submodule.recurse", "true");
    for (const remote of [inner, library]) fs.renameSync(remote, `${remote}-offline`);

    const { manager, warnings } = await openManager(main);
    const { path } = await manager.worktrees.create({ name: "a" });
    assert.deepEqual(
      [warnings, read(path, "my lib/inner/inner.txt"), fs.readdirSync(join(path, "unused"))],
      [[], "inner", []],
    );
    assert.equal(git(path, "status", "--porcelain"), "");
    assert.equal(git(join(path, "my lib"), "remote", "get-url", "origin"), library);
    assert.doesNotMatch(git(join(path, "my lib"), "branch", "-r"), /unpushed/);
  });

  it("include a submodule's commit that only its remote has", async () => {
    const [library, origin] = [makeRepository(), makeRepository()];
    git(origin, "submodule", "add", library, "lib");
    commit(origin, {});
    const main = cloneRepository(origin, "--recurse-submodules");
    commit(library, { "new.txt": "new" });
    git(origin, "submodule", "update", "--remote");
    commit(origin, {});
    git(main, "fetch", "--no-recurse-submodules");
    const { path } = await (
      await openManager(main)
    ).manager.worktrees.create({ name: "a", fresh: true });
    assert.deepEqual([read(path, "lib/new.txt"), git(path, "status", "--porcelain")], ["new", ""]);
  });

  it("follow the user's GIT_LFS_SKIP_SMUDGE", async function () {
    if (!which.sync("git-lfs", { nothrow: true })) this.skip();
    const { main, create } = await projectWith({});
    git(main, "lfs", "install", "--local");
    commit(main, { ".gitattributes": "*.bin filter=lfs", "a.bin": "large" });
    assert.equal(read((await create()).path, "a.bin"), "large");
    const { path } = await withEnvironment({ GIT_LFS_SKIP_SMUDGE: "1" }, () =>
      create({ name: "b" }),
    );
    assert.match(read(path, "a.bin"), /^version https/);
  });

  itOnUnix("can be decrypted with a key in the repository's git folder", async () => {
    const { main, create } = await projectWith(
      { ".gitattributes": "*.md filter=crypt" },
      { ".git/git-crypt/keys/default": "key" },
    );
    git(
      main,
      "config",
      "filter.crypt.smudge",
      'cat - "$(git rev-parse --git-dir)/git-crypt/keys/default"',
    );
    git(main, "config", "filter.crypt.clean", "cat");
    git(main, "config", "filter.crypt.required", "true");
    assert.equal(read((await create()).path, "README.md"), "# App\nkey");
  });
});

describe("a new worktree's hooks", () => {
  async function withHusky() {
    const project = await projectWith(
      { ".husky/pre-commit": "touch ran.local", "web/a": "" },
      { ".husky/_/.gitignore": "*" },
    );
    fs.writeFileSync(
      join(project.main, ".husky/_/pre-commit"),
      "#!/bin/sh\nsh .husky/pre-commit\n",
      { mode: 0o755 },
    );
    git(project.main, "config", "core.hooksPath", ".husky/_");
    return project;
  }

  itOnUnix("include Husky's, in a sparse checkout too", async () => {
    const { create } = await withHusky();
    for (const request of [{}, { name: "b", sparse: ["web"] }]) {
      const { path } = await create(request);
      commit(path, {});
      assert.ok(fs.existsSync(join(path, "ran.local")));
    }
  });

  itOnUnix("can add the bound task to commits, and still run the user's own", async () => {
    const { main, manager, create } = await withHusky();
    await manager.setup.updatePrivateConfig({ attribution: true });
    await create({ name: "earlier", newTask: { subject: '"task_id":7' } });
    const { path } = await create({ newTask: { subject: "Fix" } });
    const message = () => git(path, "log", "-1", "--format=%B");
    commit(path, {}, "One");
    assert.deepEqual([message(), fs.existsSync(join(path, "ran.local"))], ["One\n\nTask: 2", true]);
    editLedger(main, (ledger) => {
      ledger.tasks[0].description = '\\"} {';
      ledger.worktrees = ledger.worktrees.map(
        (record) => Object.fromEntries(Object.entries(record).reverse()) as typeof record,
      );
    });
    git(path, "commit", "--allow-empty", "--no-verify", "-m", "Two");
    assert.equal(message(), "Two\n\nTask: 2");
    assert.throws(
      () => git(path, "-c", "core.editor=true", "commit", "--allow-empty"),
      /empty commit message/,
    );
    await manager.tasks.unbind(2);
    commit(path, {}, "Three");
    assert.deepEqual([message(), git(main, "config", "core.hooksPath")], ["Three", ".husky/_"]);

    git(main, "config", "--unset", "core.hooksPath");
    installHook(main, "commit-msg", "echo Refused >&2; exit 1");
    assert.throws(() => commit(path, {}), /Refused/);
  });

  itOnUnix("can add the task in a bare repository, which stays bare", async () => {
    const bare = cloneRepository(makeRepository(), "--bare");
    const { manager } = await openManager(bare);
    await manager.setup.updatePrivateConfig({ attribution: true });
    const { path } = await manager.worktrees.create({ newTask: { subject: "Fix" } });
    commit(path, { a: "" });
    assert.match(git(path, "log", "-1"), /Task: 1/);
    assert.equal(git(bare, "rev-parse", "--is-bare-repository"), "true");
  });
});
