import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { configure, makeScene, summarize } from "../core/removal/scenario";
import { read, write } from "../support/sandbox";
import { cliPath } from "../support/wtask";

const isRoot = process.getuid?.() === 0;
/** Root ignores permissions, unless it starts the command without those powers. */
const AS_USER = isRoot
  ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"]
  : ["env"];

function asUser(cwd: string, ...args: string[]) {
  const command = [...AS_USER.slice(1), process.execPath, cliPath, ...args];
  return spawnSync(AS_USER[0], command, { cwd, encoding: "utf8" });
}

const json = (cwd: string, ...args: string[]) => JSON.parse(asUser(cwd, "--json", ...args).stdout);

/** Makes the folder another user's, or where only root could do that, gives it their permissions. */
function giveAway(folder: string, mode: 0o700 | 0o755) {
  if (isRoot) fs.chownSync(folder, 12345, 12345);
  fs.chmodSync(folder, isRoot ? mode : (mode & 0o7) * 0o111);
  givenAway.push(folder);
}

const givenAway: string[] = [];

(process.platform === "win32" ? describe.skip : describe)("a folder of another user", () => {
  afterEach(() => {
    for (const folder of givenAway.splice(0))
      if (fs.existsSync(folder)) fs.chmodSync(folder, 0o700);
  });

  for (const folder of ["it's data", "private", "node_modules/.cache"]) {
    it(`is at risk if it cannot be read, and survives the trash: ${folder}`, async () => {
      const { main, path } = await makeScene();
      write(path, { [`${folder}/db`]: "rows" });
      giveAway(join(path, folder), 0o700);
      const { verdict } = json(main, "status", "fix");
      assert.deepEqual(summarize([...verdict.blocks, ...verdict.at_risk]), [
        `unreadable ${folder}/`,
      ]);
      assert.notEqual(asUser(main, "remove", "fix").status, 0);
      assert.equal(asUser(main, "remove", "fix", "--discard").status, 0);
      assert.equal(json(main, "trash", "compact").trash[0].state, "compacted");
      assert.equal(asUser(main, "restore", "fix").status, 0);
      fs.chmodSync(join(path, folder), 0o700);
      assert.equal(read(path, folder, "db"), "rows");
    });
  }

  it("is not listed as clean", async () => {
    const { main, path } = await makeScene();
    write(path, { "data/db": "rows" });
    giveAway(join(path, "data"), 0o700);
    const { worktrees } = json(main, "list", "--status");
    assert.equal(worktrees.find(({ name }) => name === "fix").changes.files, 1);
  });

  for (const mode of [0o755, 0o700] as const) {
    it(`is named by a compaction that may not empty it: mode ${mode.toString(8)}`, async () => {
      const { main, path } = await makeScene();
      configure(main, { disposable: ["private/"] });
      write(path, { "private/theirs/a": "a", "private/ours/b": "b" });
      giveAway(join(path, "private/theirs"), mode);
      asUser(main, "remove", "fix", "--discard");
      const { stdout, stderr } = asUser(main, "trash", "compact");
      assert.match(stdout + stderr, /permission.*private\/theirs/);
      assert.match(json(main, "trash", "list").trash[0].problem, /permission.*private\/theirs/);
      asUser(main, "restore", "fix");
      assert.deepEqual(fs.readdirSync(join(path, "private")), ["theirs"]);
    });
  }
});
