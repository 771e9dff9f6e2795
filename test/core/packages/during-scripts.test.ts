import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { read, temporaryFolder, write } from "../../support/sandbox";
import { makeInstalling, stayOffline, suite, withInstallScript } from "./support";

suite("npm")("a package whose install script is running", () => {
  stayOffline();

  /** Half-way through, the script waits for a shell that edits, as it might for a compiler. */
  async function building(program: string) {
    const folder = temporaryFolder();
    const run = `(line) => require("child_process").execSync(line)`;
    const whole = `fs = require("fs"); run = ${run}; ${program}; run("sh ${folder}/edit"); fs.appendFileSync("log", "end");`;
    const edit = (line: string) => write(folder, { edit: line });
    edit("");
    const packed = { builder: withInstallScript("builder", whole) };
    return { ...(await makeInstalling("npm", { packed })), edit };
  }

  it("passes on no edit, even to a file that the script writes", async () => {
    const { edit, installed, taken } = await building('fs.writeFileSync("log", "start ")');
    for (const [index, line] of ["echo mine >> build.js", "echo mine >> log", ""].entries()) {
      edit(line);
      await installed(`try-${index}`);
    }
    assert.equal(read(await taken("last"), "node_modules/builder/log"), "start end");
  });

  it("is kept once two installs agree on what another program made", async () => {
    const { edit, installed, taken } = await building('run("pwd > made")');
    edit("rm build.js");
    await installed("edited");
    edit("");
    await installed("first");
    await installed("second");
    const builder = join(await taken("third"), "node_modules/builder");
    assert.equal(read(builder, "made"), `${builder}\n`);
    assert.ok(fs.existsSync(join(builder, "build.js")));
  });

  it("is kept at once from a temporary checkout", async () => {
    const { manager, taken } = await building('run("echo $$ > made")');
    await manager.spare.prepare();
    await taken("first");
  });
});
