import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit, read, write } from "../../support/sandbox";
import { makeInstalling, stayOffline, suite } from "./support";

const FILE = "node_modules/one/lib/name.js";
const ORIGINAL = 'module.exports = "one";\n';

suite("npm")("kept packages", () => {
  stayOffline();

  it("have no edit of a later command, of another worktree, or of the copies", async () => {
    const setup = ["npm ci", `echo later >> ${FILE}`];
    const { manager, configure, installed, taken } = await makeInstalling("npm", { setup });
    await installed("first");
    configure({ setup: ["npm ci"] });
    write(await taken("second"), { [FILE]: "edited" });
    await manager.runDueChores();
    const [{ path: kept }] = manager.spare.status().packages;
    write(kept, { "ready/0/one/lib/name.js": "edited" });
    assert.equal(read(await taken("third"), FILE), ORIGINAL);
    fs.chmodSync(join(kept, "files/0/one/lib/name.js"), 0o600);
    await installed("fourth");
    fs.rmSync(join(kept, "files/0/one/index.js"));
    await installed("fifth");
    await taken("sixth");
  });

  it("are not kept if the user edits one while they are copied", async () => {
    const { manager } = await makeInstalling("npm");
    const { path } = await manager.worktrees.create({ name: "first" });
    const onProgress = (message: string) => {
      if (message.startsWith("Keeping")) write(path, { [FILE]: "edited" });
    };
    await manager.setup.run("first", { onProgress });
    assert.equal(read(path, FILE), "edited");
    assert.deepEqual(manager.spare.status().packages, []);
  });

  it("serve no other manifest, setting or patch, and only the last three stay", async () => {
    const { main, manager, configure, installed, taken } = await makeInstalling("npm");
    await installed("first");
    const changes: Record<string, string>[] = [
      { "libs/member/package.json": '{"name": "member", "version": "1.0.0", "bin": "cli.js"}' },
      { ".npmrc": "fund=false" },
      { "patches/one+1.0.0.patch": "" },
    ];
    for (const [index, files] of changes.entries()) {
      commit(main, files);
      await installed(`changed-${index}`);
    }
    commit(main, { "src/other.js": "" });
    await taken("same");
    await manager.runDueChores();
    const states = () => manager.spare.status().packages.map(({ state }) => state);
    assert.deepEqual(states(), ["ready", "kept", "kept"]);

    configure({ spare: "auto" });
    for (const { path } of manager.spare.status().packages) fs.utimesSync(join(path, "used"), 1, 1);
    await manager.runDueChores();
    assert.deepEqual(states(), []);
  });
});

suite("pnpm")("packages that are linked to pnpm's store", () => {
  stayOffline();

  it("stay linked, but an edit through a link reaches no later worktree", async () => {
    const { manager, installed, taken } = await makeInstalling("pnpm");
    const first = await installed("first");
    const second = await taken("second");
    assert.equal(fs.statSync(join(second, FILE)).ino, fs.statSync(join(first, FILE)).ino);
    await manager.runDueChores();
    fs.appendFileSync(join(second, FILE), "edited");
    assert.equal(read(await installed("third"), FILE), ORIGINAL);
  });
});
