import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { makeProject, openManager } from "../../support/manager";
import { commit, git, itOnUnix, makeRepository, read, write } from "../../support/sandbox";

async function projectWith(settings: object, ignored: Record<string, string> = {}) {
  const project = await makeProject({ ".gitignore": ".env*\ndeps/\nnode_modules/\n" });
  write(project.main, ignored);
  await project.manager.setup.updatePrivateConfig(settings);
  const { worktrees } = project.manager;
  return {
    ...project,
    create: async (name = "a") => (await worktrees.create({ name })).path,
    atRisk: async (name = "a") => JSON.stringify((await worktrees.status(name)).verdict.at_risk),
  };
}

describe("what is copied", () => {
  it("includes a dependency that git fetched, which is no work until it changes", async () => {
    const { main, create, atRisk, warnings } = await projectWith({ include: ["deps/"] });
    const library = makeRepository({ "lib.ex": "code" });
    git(library, "submodule", "add", makeRepository({ inner: "inner" }), "inner");
    commit(library, {});
    git(main, "clone", "--recurse-submodules", library, "deps/lib");
    git(join(main, "deps/lib"), "gc");
    git(join(main, "deps/lib"), "worktree", "add", "--detach", join(main, "deps/linked"));
    write(main, { "deps/lib/node_modules/p/a.js": "package" });

    const copy = join(await create(), "deps/lib");
    assert.equal(git(copy, "rev-parse", "HEAD"), git(library, "rev-parse", "HEAD"));
    assert.deepEqual(
      [
        git(copy, "status", "--short"),
        read(copy, "inner/inner"),
        read(copy, "node_modules/p/a.js"),
      ],
      ["", "inner", "package"],
    );
    assert.doesNotMatch(git(copy, "worktree", "list"), /linked/);
    assert.match(warnings.join(), /deps\/linked was not copied/);
    assert.equal(await atRisk(), "[]");
    git(copy, "commit", "--allow-empty", "-m", "Mine");
    assert.match(await atRisk(), /deps\/lib/);
  });

  it("keeps its dates and its empty folders", async () => {
    const { main, create } = await projectWith({ include: ["deps/"] }, { "deps/a.o": "" });
    fs.utimesSync(join(main, "deps/a.o"), 1e9, 1e9);
    fs.mkdirSync(join(main, "deps/uploads"));
    const path = await create();
    assert.equal(fs.statSync(join(path, "deps/a.o")).mtimeMs, 1e12);
    assert.ok(fs.statSync(join(path, "deps/uploads")).isDirectory());
  });

  itOnUnix("has links that lead to the worktree's own files", async () => {
    const { main, create, atRisk, warnings } = await projectWith(
      { include: ["/.env", "/deps/readme", "/deps/current"] },
      { ".env.dev": "A=1", "deps/v1/a": "" },
    );
    fs.symlinkSync(".env.dev", join(main, ".env"));
    fs.symlinkSync(join(main, "README.md"), join(main, "deps/readme"));
    fs.symlinkSync("v1", join(main, "deps/current"));
    const path = await create();
    assert.equal(fs.realpathSync(join(path, ".env")), join(path, ".env.dev"));
    assert.equal(fs.realpathSync(join(path, "deps/readme")), join(path, "README.md"));
    assert.match(warnings.join(), /^deps\/current is a link to deps\/v1/);
    assert.equal(await atRisk(), "[]");
  });

  it("includes a submodule's .env, which is proposed too", async () => {
    const main = makeRepository({ ".gitignore": "" });
    git(main, "submodule", "add", makeRepository(), "api");
    commit(main, {});
    write(main, { "api/.env": "A=1", "api/key": "secret", ".git/modules/api/info/exclude": "key" });
    const { manager } = await openManager(main);
    assert.deepEqual((await manager.setup.suggest()).include, ["/api/.env"]);
    await manager.setup.updatePrivateConfig({ include: ["/api/.env", "key"] });
    const { path } = await manager.worktrees.create({ name: "a" });
    assert.deepEqual(
      [read(path, "api/.env"), read(path, "api/key"), git(path, "status", "--short")],
      ["A=1", "secret", ""],
    );
    assert.deepEqual((await manager.worktrees.status("a")).verdict.at_risk, []);

    await manager.setup.updatePrivateConfig({ submodules: false });
    const without = await manager.worktrees.create({ name: "b" });
    assert.deepEqual(fs.readdirSync(join(without.path, "api")), []);
  });
});

describe("symlink", () => {
  itOnUnix("keeps a file in step, and a removal leaves the original", async () => {
    const { main, manager, create, warnings } = await projectWith(
      { include: [".env"] },
      { ".env": "A=1", ".claude/settings.json": '{"worktree": {"symlinkDirectories": [".env"]}}' },
    );
    const path = await create();
    write(main, { ".env": "A=2" });
    await manager.setup.run("a");
    assert.deepEqual(
      [read(path, ".env"), git(path, "status", "--short"), warnings],
      ["A=2", "", []],
    );
    await manager.removal.remove("a", {});
    assert.equal(read(main, ".env"), "A=2");
  });

  itOnUnix("makes ../lib lead to the neighbour, in integration too", async () => {
    const { main, manager, create, warnings } = await projectWith({
      symlink: ["../lib"],
      verify: ["test -f ../lib/code"],
    });
    write(dirname(main), { "lib/code": "code" });
    const path = await create();
    assert.equal(read(await create("b"), "../lib/code"), "code");
    commit(path, { work: "" });
    commit(main, { other: "" });
    await manager.integration.integrate(["a"], {});
    assert.deepEqual([read(main, "work"), warnings], ["", []]);
    await assert.rejects(create("lib"));
    await manager.removal.remove("b", {});
    assert.deepEqual(fs.readdirSync(join(main, "../lib")), ["code"]);
  });

  it("takes no other path outside, and says when a neighbour is missing", async () => {
    const { manager, create, warnings } = await projectWith({ symlink: ["../lib"] });
    await create();
    assert.match(warnings.join(), /\.\.\/lib was not linked: there is no folder/);
    for (const path of ["..", "../../lib", "../.wtask", "/../lib", "../lib/.."])
      await assert.rejects(manager.setup.updatePrivateConfig({ symlink: [path] }), /next to it/);
  });
});
