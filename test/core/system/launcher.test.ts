import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { constants, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { launcherFolder, writeLauncher } from "../../../src/core/system/launcher";
import { runProcess } from "../../../src/core/system/process";
import { itOnUnix, read, temporaryFolder, write } from "../../support/sandbox";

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

  describe("that several editors share", () => {
    const cwd = temporaryFolder();
    const launch = () =>
      execFileSync(join(launcherFolder(), "wtask"), { cwd, encoding: "utf8" }).trim();

    /** An editor with a binary and an extension of its own, which calls one of our functions. */
    function editor(name: string, variables: (folder: string) => object = () => ({})) {
      const folder = join(temporaryFolder(), name);
      const [program, script] = [join(folder, "editor"), join(temporaryFolder(), "cli.js")];
      write(dirname(script), { "cli.js": `console.log("${name}", process.execPath)` });
      mkdirSync(folder);
      copyFileSync(process.execPath, program, constants.COPYFILE_FICLONE);
      const module = JSON.stringify(require.resolve("../../../src/core/system/launcher"));
      const call = (action: string) =>
        execFileSync(
          program,
          ["-r", "tsx/cjs", "-e", `require(${module}).${action}(process.argv[1])`, script],
          { env: { ...process.env, ...variables(folder) } },
        );
      return { folder, program, script, call };
    }

    itOnUnix("stays with one while it works, and outlives its binary", () => {
      const [first, second] = [editor("first"), editor("second")];
      first.call("writeLauncher");
      second.call("refreshLauncher");
      assert.equal(launch(), `first ${first.program}`);
      rmSync(first.program);
      assert.match(launch(), /^first /);
      second.call("refreshLauncher");
      assert.equal(launch(), `second ${second.program}`);
    });

    itOnUnix("never names the folder where an AppImage is mounted for now", () => {
      const APPIMAGE = join(temporaryFolder(), "Editor.AppImage");
      const image = editor("mounted", (APPDIR) => ({ APPDIR, APPIMAGE }));
      image.call("writeLauncher");
      rmSync(image.folder, { recursive: true });
      assert.ok(!read(launcherFolder(), "wtask").includes(image.folder));
      assert.match(launch(), /^mounted /);
    });
  });
});
