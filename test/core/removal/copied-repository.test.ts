import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { openManager } from "../../support/manager";
import { git, read, rejectsWith, write } from "../../support/sandbox";
import { cliPath, wtask } from "../../support/wtask";
import { makeScene } from "./scenario";

const nested = (main: string) => fs.mkdirSync(join(main, ".worktrees"));
const managerOf = async (main: string) => (await openManager(main)).manager;

function copyOf(main: string) {
  fs.cpSync(main, `${main}-copy`, { recursive: true });
  return `${main}-copy`;
}

describe("a copy of a repository whose original has gone from its place", () => {
  async function copyAndMove() {
    const { main, manager, path } = await makeScene();
    const { WTASK_TMP } = await manager.setup.variables("fix");
    write(WTASK_TMP, { db: "rows" });
    write(path, { "notes.txt": "my notes" });
    await manager.removal.remove("fix", { discard: true });
    const copy = copyOf(main);
    fs.renameSync(main, `${main}-moved`);
    await wtask(copy, "chores");
    return { copy: await managerOf(copy), moved: await managerOf(`${main}-moved`), WTASK_TMP };
  }

  it("does not empty the original's trash", async () => {
    const { copy, moved } = await copyAndMove();
    await rejectsWith(copy.removal.emptyTrash(), "trash_shared");
    assert.equal(read((await moved.removal.restore("fix")).path, "notes.txt"), "my notes");
    assert.equal(read((await moved.setup.variables("fix")).WTASK_TMP, "db"), "rows");
  });

  it("can restore, as after a move to another disk, but deletes no temporary file", async () => {
    const { copy, WTASK_TMP } = await copyAndMove();
    assert.equal(read((await copy.removal.restore("fix")).path, "notes.txt"), "my notes");
    assert.equal((await copy.setup.variables("fix")).WTASK_TMP, WTASK_TMP);
    await copy.removal.remove("fix", { discard: true });
    await copy.removal.emptyTrash();
    assert.equal(read(WTASK_TMP, "db"), "rows");
  });

  it("leaves it to the moved one to empty it", async () => {
    const { moved, WTASK_TMP } = await copyAndMove();
    assert.deepEqual([await moved.removal.emptyTrash(), fs.existsSync(WTASK_TMP)], [[], false]);
  });
});

it("a copy of a repository does not take over a worktree that was moved by hand", async () => {
  const { main, path } = await makeScene();
  fs.renameSync(path, `${path}-b`);
  const copy = await managerOf(copyOf(main));
  await rejectsWith(copy.upkeep.repair(`${path}-b`), "not_a_worktree");
  assert.equal(join(git(`${path}-b`, "rev-parse", "--git-common-dir")), join(main, ".git"));
});

describe("an interrupted operation in a repository that is then copied or moved", () => {
  /** Kills the command just after it has moved the worktree's files. */
  async function interrupt(command: string, prepare?: typeof nested) {
    const { main, manager, path } = await makeScene(prepare);
    write(path, { "notes.txt": "my notes" });
    git(path, "add", "notes.txt");
    if (command.startsWith("restore")) await manager.removal.remove("fix", { discard: true });
    const preload = join(dirname(main), "kill.cjs");
    const script = `const fs = require("fs"), { renameSync } = fs;
      fs.renameSync = (from, to) => {
        renameSync(from, to);
        if (fs.existsSync(to + "/notes.txt")) process.kill(process.pid, "SIGKILL");
      };`;
    fs.writeFileSync(preload, script);
    spawnSync(process.execPath, ["-r", preload, cliPath, ...command.split(" ")], { cwd: main });
    assert.equal((await manager.upkeep.doctor()).problems[0].code, "operation_interrupted");
    return main;
  }

  async function recovers(main: string, command: string) {
    const { upkeep, removal, worktrees } = await managerOf(main);
    assert.deepEqual((await upkeep.doctor({ fix: true })).problems, []);
    if (command.startsWith("remove")) await removal.restore("fix");
    const [, { path }] = await worktrees.list();
    assert.equal(git(path, "status", "--short"), "A  notes.txt");
    assert.equal(join(git(path, "rev-parse", "--git-common-dir")), join(main, ".git"));
  }

  for (const command of ["remove fix --discard", "restore fix", "rename fix other"]) {
    for (const [layout, prepare] of Object.entries({ beside: undefined, nested })) {
      it(`a copy leaves the original alone: ${command}, ${layout}`, async () => {
        const main = await interrupt(command, prepare);
        const copy = copyOf(main);
        const original = () =>
          fs
            .readdirSync(dirname(main), { recursive: true, encoding: "utf8" })
            .filter((it) => !it.includes("-copy"));
        const before = original();
        await (await managerOf(copy)).upkeep.doctor({ fix: true });
        assert.deepEqual(original(), before);
        await recovers(main, command);
        if (prepare) await recovers(copy, command);
      });

      it(`a moved one goes on in its new place: ${command}, ${layout}`, async () => {
        const main = await interrupt(command, prepare);
        fs.renameSync(main, `${main}-moved`);
        await recovers(`${main}-moved`, command);
        assert.ok(!fs.existsSync(main));
      });
    }
  }
});
