import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit, read, temporaryFolder, withEnvironment, write } from "../../support/sandbox";
import { stayOffline, suite, withInstallScript, withOptional } from "../packages/support";

const EXTRA = "node_modules/extra/package.json";

for (const tool of ["npm", "pnpm", "yarn"] as const) {
  suite(tool)(`an optional package under ${tool}`, () => {
    stayOffline();

    it("that fails to build twice is not tried again until there is another compiler", async () => {
      const programs = temporaryFolder();
      const program = `require("fs").statSync(${JSON.stringify(join(programs, "g++"))}); require("fs").writeFileSync("built", "")`;
      const { manager, installed, taken } = await withOptional(
        tool,
        withInstallScript("extra", program),
      );
      await withEnvironment({ PATH: `${process.env.PATH}:${programs}` }, async () => {
        await installed("first");
        const second = await installed("second");
        const third = await taken("third");
        assert.equal(fs.existsSync(join(third, EXTRA)), fs.existsSync(join(second, EXTRA)));
        if (tool === "npm") {
          const [{ path }] = manager.spare.status().packages;
          const seal = read(path, "seal.json").replace(/"expiresAt":[\d.]+/, '"expiresAt":1');
          write(path, { "seal.json": seal });
          await installed("a-day-later");
          await taken("after-that");
        }
        write(programs, { "g++": "" });
        assert.ok(fs.existsSync(join(await installed("fourth"), "node_modules/extra/built")));
      });
    });

    if (tool !== "npm")
      it("that cannot be fetched leaves nothing to keep, however often", async () => {
        const { main, manager, create } = await withOptional(tool, withInstallScript("extra", ""));
        const lock = tool === "pnpm" ? "pnpm-lock.yaml" : "yarn.lock";
        const hash = /(extra@file:vendor\/extra\.tgz:\n.*sha512-|extra\.tgz#)..../;
        commit(main, { [lock]: read(main, lock).replace(hash, "$1aaaa") });
        for (const name of ["first", "second"]) {
          if (tool === "yarn") await assert.rejects(create(name), { code: "setup_failed" });
          else assert.ok(!fs.existsSync(join((await create(name)).path, EXTRA)));
        }
        assert.deepEqual(manager.spare.status().packages, []);
      });
  });
}
