import assert from "node:assert/strict";
import { join } from "node:path";
import { table } from "../../src/cli/format";
import { makeProject } from "../support/manager";
import { commit, itOnUnix, makeRepository, read } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask, in everyday use", () => {
  async function start() {
    const { main, manager } = await makeProject({ "src/a.txt": "a\n" });
    const { path } = await manager.worktrees.create({ newTask: { subject: "Fix login" } });
    return { main, path, inside: join(path, "src") };
  }

  it("acts on the worktree that it is run in, and on its task", async () => {
    const { main, path, inside } = await start();
    commit(path, { "fix.txt": "fix" });
    for (const command of ["status .", "verify", "update", "lock", "unlock", "keep"]) {
      assert.equal((await wtaskJson(inside, ...command.split(" "))).name, "fix-login", command);
    }
    assert.equal((await wtaskJson(inside, "diff")).files[0].path, "fix.txt");
    await wtaskJson(inside, "integrate");
    assert.equal(read(main, "fix.txt"), "fix");
    assert.equal((await wtaskJson(inside, "task", "complete")).status, "completed");
    for (const command of ["remove", "integrate", "push", "task show"]) {
      assert.equal((await wtask(main, ...command.split(" "))).code, 2, command);
    }
    assert.equal((await wtask(path, "remove", "src")).code, 2);
  });

  itOnUnix("shows the way out of a removed worktree, and can undo from inside it", async () => {
    const { main, path, inside } = await start();
    const { stdout, stderr } = await wtask(inside, "remove", "--release-task", "--json");
    assert.equal(stderr, `To go on: cd ${main}\n`);
    const stranded = join(JSON.parse(stdout).trash.path, "files", "src");
    assert.equal((await wtask(stranded, "status")).code, 2);
    assert.equal((await wtaskJson(stranded, "restore", "fix-login")).path, path);
    assert.equal(read(inside, "a.txt"), "a\n");
  });

  it("enters by branch or by task, and elsewhere only suggests the name", async () => {
    const { main, path } = await start();
    assert.equal((await wtaskJson(path, "enter", "main")).path, main);
    assert.equal((await wtaskJson(main, "enter", "#1")).path, path);
    for (const name of ["fix-logn", "wt/fix-login"]) {
      assert.match((await wtask(main, "remove", name)).stderr, /Did you mean fix-login\?/);
    }
  });

  it("answers a bad call with that command's usage", async () => {
    const main = makeRepository();
    for (const [line, expected] of Object.entries({
      "run x ls -la": /hint: wtask run <name> \[options\] -- <command...>\n/,
      "-C task task claim 1": /\[id\] --owner <owner>\nFor more: wtask task claim --help/,
      "trash emtpy": /unknown command 'emtpy'\nhint: wtask trash --help/,
      "merge x": /'merge'\. Did you mean integrate\?\n/,
      lsit: /'lsit'\. Did you mean list\?\nhint: wtask --help/,
    })) {
      assert.match((await wtask(main, ...line.split(" "))).stderr, expected);
    }
  });

  it("puts every command of the help in a group", async () => {
    const { stdout } = await wtask(makeRepository(), "--help");
    assert.match(stdout, /\nEveryday work:\n {2}task … +add/);
    assert.doesNotMatch(stdout, /^Commands:|^ .*\[options\]/m);
  });

  it("fits a table to a narrow terminal without cutting a name", () => {
    const row = ["fix-login", "修复登录".repeat(5), "/some/long/path"];
    const at = (room: number) =>
      table(["NAME", "TASK", "PATH"], [row], { drop: ["PATH"], shrink: "TASK" }, room).split("\n");
    assert.equal(at(68)[1], row.join("  "));
    assert.equal(at(53)[1], `fix-login  ${"修复登录".repeat(3)}…  /some/long/path`);
    assert.deepEqual(at(20), ["NAME       TASK", "fix-login  修复登录…"]);
  });
});
