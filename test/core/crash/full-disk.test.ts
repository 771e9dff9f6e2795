import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder, withEnvironment } from "../../support/sandbox";
import { recover } from "./recovery";
import { SCENARIOS } from "./scenarios";
import { strike } from "./strike";

const PAGE = 4096;
/** How much room is left, in pages. The more there is, the later the operation fails. */
const ROOM = process.env.WTASK_CRASH === "all" ? [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 24] : [0, 3];

// Mounting takes privileges. Where user namespaces are allowed, `unshare -Urm npx mocha …` gives them.
describe("a disk that is really full", function () {
  this.timeout(600_000);
  let disk: string;

  before(function () {
    const folder = temporaryFolder();
    if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]).status !== 0)
      this.skip();
    disk = folder;
  });

  after(() => disk && execFileSync("umount", ["--lazy", disk]));

  for (const name of ["create", "remove", "restore", "compact", "rename", "integrate"]) {
    it(`costs nothing during ${name}`, async () => {
      for (const pages of ROOM) {
        const scenario = await withEnvironment({ TMPDIR: disk }, () => SCENARIOS[name](""));
        const filler = join(disk, "filler");
        writeFileSync(filler, Buffer.alloc((statfsSync(disk).bavail - pages) * PAGE));
        const { succeeded, stderr } = await strike(scenario, scenario.args);
        rmSync(filler);
        assert.ok(pages > 0 || !succeeded, "The full disk never struck.");
        if (!succeeded) assert.match(stderr, /disk is full|No space left/i);
        await scenario.check(await recover(scenario.main), succeeded);
        rmSync(scenario.sandbox, { recursive: true });
      }
    });
  }
});
