import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { git } from "../../support/sandbox";
import { assertAsFresh, makeInstalling, stayOffline, suite } from "./support";

suite("npm")("the spare's packages", () => {
  stayOffline();

  it("are made by prepare, which runs no other setup command, and deleted by drop", async () => {
    const setup = ["npm ci --prefix web", 'echo >> "$WTASK_MAIN/ran.out"'];
    const plan = { folder: "web", setup, spare: "auto" };
    const { main, manager, taken } = await makeInstalling("npm", plan);
    const { state, packages } = await manager.spare.prepare();
    assert.deepEqual([state, packages.map((it) => it.state)], ["ready", ["ready"]]);
    assert.ok(!fs.existsSync(join(main, "ran.out")));
    assert.equal(git(main, "worktree", "list").split("\n").filter(Boolean).length, 1);
    assertAsFresh(await taken("first"), "npm", "web");

    let output = "";
    const again = await manager.spare.prepare({ onOutput: (text) => (output += text) });
    assert.deepEqual([output, again.packages[0].state], ["", "ready"]);
    assert.deepEqual((await manager.spare.drop()).packages, []);
    assert.deepEqual(fs.readdirSync(dirname(packages[0].path)), ["owner"]);
  });

  it("are not kept under never, and go when that is set", async () => {
    const { manager, configure, installed } = await makeInstalling("npm");
    await installed("first");
    const [{ path }] = manager.spare.status().packages;
    configure({ spare: "never" });
    await installed("second");
    await manager.runDueChores();
    assert.ok(!fs.existsSync(dirname(path)));
  });

  it("are kept under auto after a slow install, and so is a checkout", async () => {
    const plan = { spare: "auto", scripts: { prepare: "sleep 3" } };
    const { manager, installed } = await makeInstalling("npm", plan);
    await installed("first");
    await manager.runDueChores();
    const { state, packages } = manager.spare.status();
    assert.deepEqual([state, packages.map((it) => it.state)], ["ready", ["ready"]]);
  });
});
