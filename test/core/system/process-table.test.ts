import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { argumentsOf, askLsof, askPs } from "../../../src/core/system/process-table";
import { findProgram } from "../../../src/core/system/programs";
import { itOnUnix, temporaryFolder } from "../../support/sandbox";

// macOS relies on these two programs, and Linux has them too.
describe("the process table", () => {
  let child;
  let cwd: string;
  before(async () => {
    cwd = join(temporaryFolder(), process.platform === "win32" ? "a" : "登录 (é)\n\\x41");
    mkdirSync(cwd);
    const env = { ...process.env, LONG: "x".repeat(20_000), WANTED: "yes" };
    const args = ["-e", "console.log(1), process.stdin.resume()", "commit"];
    child = spawn(process.execPath, args, { cwd, env, detached: true });
    await once(child.stdout, "data");
  });
  after(() => child.kill());

  itOnUnix("has a detached process's variables from ps, and not ps itself", function () {
    if (!findProgram("ps")) this.skip();
    const rows = askPs();
    const { parent, group, variables } = rows.find(({ pid }) => pid === child.pid);
    assert.deepEqual([parent, group], [process.pid, child.pid]);
    assert.match(variables, / WANTED=yes\b/);
    assert.ok(!rows.some((it) => it.parent === process.pid && it.variables.includes("axeww")));
  });

  itOnUnix("has a working folder with any characters from lsof", async function () {
    if (process.platform === "linux" && !findProgram("lsof")) this.skip();
    const row = (await askLsof()).find(({ pid }) => pid === child.pid);
    assert.deepEqual([row.cwd, row.parent, row.group], [cwd, process.pid, child.pid]);
  });

  itOnUnix("has a process's arguments", () => {
    assert.ok(argumentsOf(child.pid).includes("commit"));
  });
});
