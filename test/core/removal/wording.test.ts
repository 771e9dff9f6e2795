import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describeFindings } from "../../../src/editor/removal/findings-text";
import { itOnUnix, write } from "../../support/sandbox";
import { makeScene } from "./scenario";

describe("what a removal says", () => {
  itOnUnix("tells a running program from work", async () => {
    const { manager, path } = await makeScene();
    const other = await manager.worktrees.create({ name: "other" });
    write(other.path, { ".env": "KEY=1" });
    const headline = async (...names: string[]) =>
      manager.removal.riskHeadline(await manager.removal.plan(names));
    const program = spawn("sleep", ["600"], { cwd: path });
    try {
      await once(program, "spawn");
      assert.equal(await headline("fix"), '"fix" is still in use.');
      await assert.rejects(manager.removal.remove("fix"), /because it is still in use.\n.*sleep/);
      assert.equal(await headline("fix", "other"), "Check 2 worktrees before you remove them.");
      write(path, { "notes.md": "" });
      assert.equal(await headline("fix"), '"fix" has work that exists only there.');
      await assert.rejects(manager.removal.remove("other"), /protect work.\n.*nowhere else/);
    } finally {
      program.kill();
    }
  });

  it("names every worktree in a dialog, within a few lines", async () => {
    const { manager, path } = await makeScene();
    write(path, { ".env": "KEY=1", "a.txt": "edited", "notes.md": "" });
    const { at_risk: findings } = await manager.removal.verdict("fix");
    for (const count of [2, 5, 8, 9, 30]) {
      const all = Array.from({ length: count }, (_, at) => ({ name: `w${at}w`, findings }));
      const text = describeFindings(all);
      assert.deepEqual(
        all.filter(({ name }) => !text.includes(name)),
        [],
      );
      assert.equal(text.includes("notes.md"), count === 2);
      assert.ok(text.split("\n").length <= 12, text);
    }
  });
});
