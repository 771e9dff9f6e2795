import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, read, rejectsWith, write } from "../../support/sandbox";
import { node } from "../integration/scenario";
import { CREATE_DATABASE, itOffline, makeBehind } from "./following";

describe("packages after an update", () => {
  itOffline("follow a rebase, and no other setup command runs again", async () => {
    const { integration, main, path, has, state, warnings } = await makeBehind();
    commit(path, { "a.txt": "work" });
    await integration.updateFromTarget("fix", { rebase: true });
    assert.deepEqual([has("two"), await state(), warnings], [true, "current", []]);
    assert.equal(read(path, "db.log"), "x");

    commit(main, { "b.txt": "no lock file" });
    const steps: string[] = [];
    await integration.updateFromTarget("fix", {}, { onProgress: (it) => steps.push(it) });
    assert.doesNotMatch(steps.join(), /npm/);
  });

  itOffline("follow where one command does both, in a worktree of an earlier release", async () => {
    const { integration, path, has } = await makeBehind(["npm ci && echo x>> db.log"]);
    rmSync(join(git(path, "rev-parse", "--absolute-git-dir"), "wtask-locks.json"));
    await integration.updateFromTarget("fix");
    assert.deepEqual([has("two"), read(path, "db.log").trim()], [true, "x"]);
  });

  itOffline("stay where they were edited by hand, until the user asks", async () => {
    const { integration, manager, path, has, state, warnings } = await makeBehind();
    write(path, { "node_modules/one/index.js": "patched" });
    assert.equal((await integration.updateFromTarget("fix")).outcome, "updated");
    assert.equal(read(path, "node_modules/one/index.js"), "patched");
    assert.match(warnings.join(), /node_modules\/one\/index.js.*wtask setup fix --packages/);
    assert.equal(await state(), "outdated");

    const { packages, setup } = await manager.setup.installPackages("fix");
    assert.deepEqual([has("two"), packages, setup.state], [true, "current", "done"]);
    assert.equal(read(path, "db.log"), "x");
  });

  itOffline("stay while a program runs in the worktree", async function () {
    if (process.platform === "win32") return;
    const { integration, path, has, state, warnings } = await makeBehind();
    const server = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { cwd: path });
    try {
      await once(server, "spawn");
      await integration.updateFromTarget("fix");
    } finally {
      server.kill();
    }
    assert.deepEqual([has("two"), await state()], [false, "outdated"]);
    assert.match(warnings.join(), new RegExp(`in use by .*${server.pid}`));
  });

  itOffline("stay where a later setup command has generated code in them", async () => {
    const generate = node("fs.writeFileSync('node_modules/one/client.js', 'generated')");
    const { integration, manager, path, warnings } = await makeBehind([
      ...["npm ci", generate, CREATE_DATABASE],
    ]);
    await integration.updateFromTarget("fix");
    assert.match(warnings.join(), /would undo that.*wtask setup fix$/);
    await rejectsWith(manager.setup.installPackages("fix"), "no_install");
    assert.equal(read(path, "node_modules/one/client.js"), "generated");
    assert.equal((await manager.setup.run("fix")).packages, "current");
  });

  itOffline("are outdated if the install fails, and the update stands", async () => {
    const { integration, main, state, warnings } = await makeBehind();
    commit(main, { "package-lock.json": "{" });
    assert.equal((await integration.updateFromTarget("fix")).outcome, "updated");
    assert.match(warnings.join(), /"npm ci" failed/);
    assert.equal(await state(), "outdated");
  });
});
