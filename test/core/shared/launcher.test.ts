import assert from "node:assert/strict";
import { join } from "node:path";
import { writeLauncher } from "../../../src/core/shared/launcher";
import { runProcess } from "../../../src/core/shared/process";
import { temporaryFolder, write } from "../../support/sandbox";

describe("the launcher", () => {
  for (const name of ["it's (100%) & more!", "软件 é"]) {
    it(`runs a script in "${name}" with its arguments, and passes on the exit code`, async () => {
      const folder = join(temporaryFolder(), name);
      write(folder, { "cli.js": "console.log(process.argv.slice(2).join()); process.exit(3)" });
      const env = { PATH: writeLauncher(join(folder, "cli.js")) };
      if (process.platform === "win32") env.PATH += `;${process.env.PATH}`;
      let output = "";
      const { exitCode } = await runProcess({
        command: ["wtask", "add", "two words"],
        cwd: temporaryFolder(),
        env,
        onOutput: (text) => (output += text),
      });
      assert.deepEqual([output.trim(), exitCode], ["add,two words", 3]);
    });
  }
});
