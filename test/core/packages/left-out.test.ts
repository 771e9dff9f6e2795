import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { runTool } from "../../support/packages";
import { commit, git, read, temporaryFolder, write } from "../../support/sandbox";
import { makeInstalling, stayOffline, suite, withOptional } from "./support";

suite("npm")("an install", () => {
  stayOffline();

  it("that could not get this platform's binary is not kept", async () => {
    const source = temporaryFolder();
    const manifest = { name: "extra", version: "1.0.0", os: [process.platform] };
    write(source, { "package.json": JSON.stringify(manifest) });
    runTool(source, "npm", "pack");
    const { main, manager, installed } = await withOptional("npm", join(source, "extra-1.0.0.tgz"));
    const lock = JSON.parse(read(main, "package-lock.json"));
    lock.packages["node_modules/extra"].integrity = `sha512-${"A".repeat(86)}==`;
    commit(main, { "package-lock.json": JSON.stringify(lock) });
    assert.ok(!fs.existsSync(join(await installed("first"), "node_modules/extra")));
    assert.deepEqual(manager.spare.status().packages, []);
  });

  it("is skipped in a folder that a sparse worktree leaves out, unless there is none", async () => {
    const setup = ["cd web && npm ci", "cd api && bundle install", "echo ran > ran.out"];
    const files = { "docs/a.md": "", "api/Gemfile.lock": "" };
    const { manager, configure } = await makeInstalling("npm", { folder: "web", setup, files });
    const { path } = await manager.worktrees.create({ name: "docs", sparse: ["docs"] });
    assert.equal((await manager.setup.run("docs")).setup.state, "done");
    assert.equal(read(path, "ran.out"), "ran\n");
    configure({ setup: ["cd wbe && npm ci"] });
    await assert.rejects(manager.setup.run("docs"), { code: "setup_failed" });
    configure({ setup: [setup[0]] });
    git(path, "sparse-checkout", "add", "web");
    await manager.setup.run("docs");
    assert.ok(fs.existsSync(join(path, "web/node_modules/one")));
  });
});
