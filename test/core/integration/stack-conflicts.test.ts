import assert from "node:assert/strict";
import { commit, git, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

describe("conflict warnings in a stack", () => {
  it("are not raised by what lies between two worktrees, only by a real clash", async () => {
    const { manager, integration, committed } = await makeScenario();
    const low = await committed("low", { "a.txt": lines({ 2: "low" }) });
    for (const [name, below] of [
      ["mid", "low"],
      ["top", "mid"],
    ]) {
      const { path } = await manager.worktrees.create({ name, from: `wt/${below}` });
      commit(path, { "a.txt": lines({ 2: name }) });
    }
    const pairs = async () =>
      (await integration.conflicts()).conflicts.map(({ a, b }) => `${a} ${b}`);
    assert.deepEqual(await pairs(), []);

    write(low, { "a.txt": lines({ 2: "low", 8: "fix" }) });
    git(low, "commit", "--amend", "--all", "--no-edit");
    assert.deepEqual(await pairs(), []);
    await integration.updateFromTarget("mid");
    assert.deepEqual(await pairs(), []);
    await integration.updateFromTarget("top");
    assert.deepEqual(await pairs(), []);

    write(low, { "a.txt": lines({ 2: "clash", 8: "fix" }) });
    assert.deepEqual(await pairs(), ["low mid", "low top"]);
  });
});
