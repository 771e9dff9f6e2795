import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { WorktreeManager } from "../../../src/core/manager";
import { locateUsable } from "../../../src/core/model/find";
import { openRepository } from "../../../src/core/model/open-repository";
import { findFreeBlock } from "../../../src/core/run/ports";
import { releaseResources } from "../../../src/core/run/resources";
import { runTeardown } from "../../../src/core/setup/teardown";
import { makeProject } from "../../support/manager";
import { eventually, git, itOnUnix, read, rejectsWith, write } from "../../support/sandbox";
import { cliPath, startWtask, wtask } from "../../support/wtask";

const SCRIPTS = {
  "save.js": "fs = require('fs'); fs.writeFileSync(process.argv[2], JSON.stringify(process.env))",
  "fail.js": "console.log('No network'); process.exit(3)",
  "wait.js":
    "console.log('Waiting'); fs = require('fs'); setInterval(() => (fs.existsSync('go') || !fs.existsSync('wait.js')) && process.exit(), 20)",
};

async function projectWith(config: object) {
  const project = await makeProject(SCRIPTS);
  await project.manager.setup.updatePrivateConfig(config);
  const worktree = await project.manager.worktrees.create({
    name: "Fix.it",
    newTask: { subject: "Fix" },
  });
  return { ...project, ...project.manager, worktree };
}

describe("setup", () => {
  it("runs in the worktree, with its variables", async () => {
    const env = { URL: "http://localhost:${port+1}/${name}", DB: "${id}", KEPT: "${HOME}" };
    const { main, setup, worktree } = await projectWith({ setup: ["node save.js seen"], env });
    assert.equal(worktree.setup.state, "pending");
    assert.deepEqual((await setup.run("Fix.it")).setup, { state: "done", step: null });
    const seen = JSON.parse(read(worktree.path, "seen"));
    assert.deepEqual(
      [
        seen.WTASK_NAME,
        seen.WTASK_PATH,
        seen.WTASK_MAIN,
        seen.WTASK_BRANCH,
        seen.WTASK_TASK_ID,
        seen.URL,
        seen.DB,
        seen.KEPT,
      ],
      [
        "Fix.it",
        worktree.path,
        main,
        "wt/Fix.it",
        "1",
        `http://localhost:${Number(seen.WTASK_PORT) + 1}/Fix.it`,
        seen.WTASK_ID,
        "${HOME}",
      ],
    );
    assert.match(seen.WTASK_ID, /^app_fix_it_[0-9a-f]{6}$/);
    assert.ok(existsSync(seen.WTASK_TMP));
  });

  it("stops at a failing step, names it, and leaves a usable worktree", async () => {
    const { setup, worktrees, worktree } = await projectWith({
      setup: ["node fail.js", "node save.js seen"],
    });
    await rejectsWith(
      setup.run("Fix.it"),
      "setup_failed",
      /"node fail.js" failed with exit code 3/,
    );
    const after = await worktrees.get("Fix.it");
    assert.deepEqual(
      [after.setup, after.health, after.used_by],
      [{ state: "failed", step: "node fail.js" }, "ok", []],
    );
    assert.ok(!existsSync(join(worktree.path, "seen")));
  });

  it("runs nothing of the repository's before it is approved", async () => {
    const { main, setup, worktree } = await projectWith({});
    write(main, {
      ".wtask.json": '{"setup": ["node save.js seen"], "teardown": ["node fail.js"]}',
    });
    const repo = await openRepository(main, {});
    const teardown = async () => runTeardown(repo, await locateUsable(repo, "Fix.it"), {});
    assert.deepEqual(
      [(await setup.run("Fix.it")).skipped, await teardown()],
      ["unapproved", false],
    );
    assert.ok(!existsSync(join(worktree.path, "seen")));
    await setup.approve(setup.pendingApproval());
    assert.equal((await setup.run("Fix.it")).skipped, null);
    assert.ok(existsSync(join(worktree.path, "seen")));
    await rejectsWith(teardown(), "teardown_failed");
  });

  it("copies the files that are missing, also before its commands have ever run", async () => {
    const { main, setup, worktree } = await projectWith({ setup: ["node -v"], include: [".env"] });
    write(main, { ".env": "A=1" });
    await setup.run("Fix.it");
    assert.equal(read(worktree.path, ".env"), "A=1");
  });

  it("shows as failed once its process has been killed", async () => {
    const { main, worktrees, worktree } = await projectWith({ setup: ["node wait.js"] });
    const { child, finished } = startWtask(main, ["setup", "Fix.it"]);
    await eventually(async () => (await worktrees.get("Fix.it")).setup.state === "running");
    child.kill("SIGKILL");
    write(worktree.path, { go: "" });
    await finished;
    await eventually(async () => (await worktrees.get("Fix.it")).used_by.length === 0);
    const { setup } = await worktrees.get("Fix.it");
    assert.deepEqual(setup, { state: "failed", step: "node wait.js" });
  });

  itOnUnix("runs Cursor's script from the main checkout", async () => {
    const { main, setup, worktree } = await projectWith({});
    write(main, {
      ".cursor/worktrees.json": `{"setup-worktree": ["false"], "setup-worktree-unix": "it's $(here).sh"}`,
      ".cursor/it's $(here).sh": '#!/bin/sh\nprintf %s "$ROOT_WORKTREE_PATH" > seen',
    });
    chmodSync(join(main, ".cursor/it's $(here).sh"), 0o755);
    await setup.approve(setup.pendingApproval());
    await setup.run("Fix.it");
    assert.equal(read(worktree.path, "seen"), main);
  });

  it("can be started in one process, and followed, cancelled and awaited in others", async () => {
    const { main, setup, worktree } = await projectWith({ setup: ["node wait.js"] });
    const starter = await WorktreeManager.open(main, { cliScript: cliPath });
    await starter.setup.start("Fix.it");
    let output = "";
    const followed = setup.followSetup("Fix.it", { onOutput: (text) => (output += text) });
    await eventually(() => output.includes("Waiting"));
    await rejectsWith(setup.run("Fix.it"), "setup_running");
    await setup.cancel("Fix.it");
    assert.deepEqual((await followed).setup, { state: "cancelled", step: "node wait.js" });

    await starter.setup.start("Fix.it");
    await setup.waitForSetup("Fix.it", { onProgress: () => write(worktree.path, { go: "" }) });
    assert.equal((await starter.worktrees.get("Fix.it")).setup.state, "done");
  });
});

describe("a worktree's resources", () => {
  it("are its own among all repositories, stable, and there for a foreign one", async () => {
    const [first, second] = [await projectWith({}), await projectWith({})];
    git(first.main, "worktree", "add", "../foreign");
    const ask = () =>
      Promise.all([
        first.setup.variables("Fix.it"),
        second.setup.variables("Fix.it"),
        first.setup.variables("foreign"),
      ]);
    const all = await ask();
    for (const name of ["WTASK_PORT", "WTASK_ID", "WTASK_TMP"])
      assert.equal(new Set(all.map((it) => it[name])).size, 3);
    assert.deepEqual(await ask(), all);
    await releaseResources(await openRepository(first.main, {}), first.worktree);
    assert.deepEqual(
      all.map((it) => existsSync(it.WTASK_TMP)),
      [false, true, true],
    );
  });

  it("are freed after plain git has removed it, but not while it is only away", async () => {
    const { main, setup, worktrees, worktree } = await projectWith({});
    const away = await worktrees.create({ name: "away" });
    const before = [await setup.variables("Fix.it"), await setup.variables("away")];
    git(main, "worktree", "remove", worktree.path);
    renameSync(away.path, `${away.path}-unplugged`);
    await wtask(main, "chores");
    assert.deepEqual(
      before.map((it) => existsSync(it.WTASK_TMP)),
      [false, true],
    );
  });

  it("outlast a prune by plain git while the disk is unplugged", async () => {
    const { main, setup, worktree } = await projectWith({});
    const { WTASK_TMP } = await setup.variables("Fix.it");
    const disk = dirname(worktree.path);
    renameSync(disk, `${disk}-unplugged`);
    git(main, "worktree", "prune");
    await wtask(main, "chores");
    assert.ok(existsSync(WTASK_TMP));
  });

  it("skip ports that are given out or in use", async () => {
    const first = await findFreeBlock(0, new Set());
    assert.notEqual(await findFreeBlock(0, new Set([first])), first);
    const server = createServer().listen(first + 9, "127.0.0.1");
    await once(server, "listening");
    try {
      assert.notEqual(await findFreeBlock(0, new Set()), first);
    } finally {
      server.close();
    }
  });
});

describe("the suggestion for a repository with no configuration", () => {
  it("comes from its lock files and ignored .env files, until it is answered", async () => {
    const { main, manager } = await makeProject({
      "pnpm-lock.yaml": "",
      "package-lock.json": "",
      "uv.lock": "",
      ".env.example": "",
      "web/a": "",
    });
    write(main, { ".env": "", "web/.env": "", "node_modules/p/.env": "", "Cargo.lock": "" });
    assert.deepEqual(await manager.setup.suggest(), {
      include: ["/.env", "/web/.env"],
      setup: ["pnpm install --frozen-lockfile", "uv sync --frozen"],
    });
    await manager.setup.answerSuggestion({ include: [], setup: [] });
    assert.equal(await manager.setup.suggest(), null);
    write(main, { ".wtask.json": '{"include": ["later"]}' });
    assert.deepEqual(manager.setup.readConfig().include, ["later"]);
  });

  it("hides no other tool's commands behind an empty list", async () => {
    const { manager } = await makeProject({
      ".cursor/worktrees.json": '{"setup-worktree": ["make"]}',
    });
    await manager.setup.approve(manager.setup.pendingApproval());
    await manager.setup.init();
    assert.deepEqual(manager.setup.readConfig().setup, ["make"]);
  });

  it("is written for the team as the user answered it, and needs no approval from its author", async () => {
    const { main, manager } = await makeProject({ "package-lock.json": "" });
    await manager.setup.updatePrivateConfig({ setup: ["make"], include: ["/.env"] });
    await manager.setup.init();
    assert.deepEqual(JSON.parse(read(main, ".wtask.json")), {
      include: ["/.env"],
      setup: ["make"],
    });
    assert.equal(manager.setup.pendingApproval(), null);
    assert.deepEqual(JSON.parse(read(manager.setup.privateConfigFile())), {});
    await rejectsWith(manager.setup.init(), "config_exists");
  });
});
