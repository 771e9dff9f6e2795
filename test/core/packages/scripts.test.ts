import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit, read, temporaryFolder } from "../../support/sandbox";
import { makeInstalling, stayOffline, suite, withInstallScript } from "./support";

for (const tool of ["npm", "pnpm", "yarn"] as const) {
  suite(tool)(`install scripts under ${tool}`, () => {
    stayOffline();

    it("run again where they are the project's or read it, and else are reused", async () => {
      const runs = join(temporaryFolder(), "runs");
      const packed = {
        builder: withInstallScript(
          "builder",
          `fs = require("fs"); fs.appendFileSync(${JSON.stringify(runs)}, "x"); fs.writeFileSync("built", __dirname);`,
        ),
      };
      const scripts = {
        preinstall: "ls node_modules/one > pre.out 2>/dev/null || true",
        postinstall:
          'one && echo "$WTASK_NAME $npm_lifecycle_event $PWD $(cat schema)" >> node_modules/.made',
      };
      const { main, installed, taken } = await makeInstalling(tool, {
        packed,
        scripts,
        files: { schema: "old" },
      });
      const first = await installed("first");
      commit(main, { schema: "new" });
      const path = await taken("second");
      assert.equal(read(path, "node_modules/.made"), `second postinstall ${path} new\n`);
      assert.equal(read(path, "pre.out"), read(first, "pre.out"));
      const builder = fs.realpathSync(join(path, "node_modules/builder"));
      assert.equal(read(builder, "built"), builder);
      assert.equal(read(runs), "x");
    });
  });
}
