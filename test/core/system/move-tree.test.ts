import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { moveTree } from "../../../src/core/system/move-tree";
import { measureTree } from "../../../src/core/system/tree";
import { itOnWindows, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";

function makeMove() {
  const top = temporaryFolder();
  const [from, to, aside, draft] = ["from", "to", "aside", "draft"].map((it) => join(top, it));
  write(from, { "work.txt": "work" });
  return { from, to, aside, draft };
}

async function startInside(cwd: string) {
  const child = spawn(process.execPath, ["-e", "console.log(1); process.stdin.resume()"], { cwd });
  await once(child.stdout, "data");
  return child;
}

describe("moving a folder", () => {
  it("is not held up by this process being inside", async () => {
    const [move, before] = [makeMove(), process.cwd()];
    process.chdir(move.from);
    await moveTree(move).finally(() => process.chdir(before));
    assert.equal(read(move.to, "work.txt"), "work");
  });

  it("outlasts a process that is just leaving", async () => {
    const move = makeMove();
    const child = await startInside(move.from);
    const moving = moveTree(move);
    child.stdin.end();
    await moving;
    assert.equal(read(move.to, "work.txt"), "work");
  });

  itOnWindows("changes nothing, and names the cause, while a process stays inside", async () => {
    const move = makeMove();
    const child = await startInside(move.from);
    await rejectsWith(moveTree(move), "folder_in_use", /has it open/).finally(() => child.kill());
    assert.deepEqual([read(move.from, "work.txt"), existsSync(move.to)], ["work", false]);
  });
});

describe("walking a folder", () => {
  it("reaches a path of more than 260 characters", async () => {
    const top = temporaryFolder();
    write(top, { [`${"a-rather-long-name/".repeat(20)}file`]: "12345" });
    assert.equal(await measureTree(top), 5);
  });
});
