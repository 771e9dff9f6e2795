import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import which from "which";
import { runTool } from "../../support/packages";
import { temporaryFolder, withEnvironment, write } from "../../support/sandbox";
import { INSTALLS, makeInstalling, stayOffline, suite, type Tool } from "../packages/support";

for (const tool of Object.keys(INSTALLS) as Tool[]) {
  suite(tool)(`what is edited before ${tool}'s install has ended`, () => {
    stayOffline();

    it("is not kept for later worktrees", async () => {
      const { manager, installed } = await makeInstalling(tool);
      const folder = tool === "uv" ? ".venv/lib/*/site-packages/one" : "node_modules/one";
      const file = tool === "uv" ? "more.py" : "index.js";
      const edits = [
        `echo mine > new && mv new ${file}`,
        "echo mine > added.js",
        `rm ${file}`,
        ...(tool === "uv" ? [] : ['rm "$top/node_modules/.bin/one"']),
        ...(tool === "uv" ? [] : ['ln -sf ../one/index.js "$top/node_modules/.bin/one"']),
      ];
      // The real tool, and then an edit while its command is still running.
      const programs = temporaryFolder();
      write(programs, {
        [tool]: `#!/bin/sh\n"${which.sync(tool)}" "$@" || exit\n[ "$1" = config ] || [ ! -e .git ] || { top=$PWD; cd ${folder} && eval "$EDIT"; }\n`,
      });
      fs.chmodSync(join(programs, tool), 0o755);
      for (const [index, EDIT] of [...edits, "true"].entries()) {
        const PATH = `${programs}:${process.env.PATH}`;
        await withEnvironment({ PATH, EDIT }, () => installed(`try-${index}`));
        assert.equal(manager.spare.status().packages.length, EDIT === "true" ? 1 : 0, EDIT);
      }
    });
  });
}

for (const tool of ["npm", "pnpm", "yarn"] as const) {
  suite(tool)(`an unusual package under ${tool}`, () => {
    stayOffline();

    it("is not taken for an edit", async () => {
      const source = temporaryFolder();
      const scripts = {
        postinstall: `node -e "fs.linkSync('binary', 'new'); fs.renameSync('new', 'replaced')"`,
      };
      write(source, {
        "package/package.json": JSON.stringify({ name: "odd", version: "1.0.0", scripts }),
        "package/binary": "binary",
        "package/replaced": "",
        "package/.gitignore": "out",
        "package/fixtures/node_modules/loose.js": "",
        [`package/${"long-".repeat(30)}.js`]: "",
      });
      runTool(source, "tar", "czf", "odd.tgz", "package");
      const packed = { odd: join(source, "odd.tgz") };
      const { installed, taken } = await makeInstalling(tool, { packed });
      await installed("first");
      await taken("second");
    });
  });
}
