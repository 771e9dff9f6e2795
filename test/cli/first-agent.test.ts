import assert from "node:assert/strict";
import { projectWithTask } from "../core/agents/support";
import { findProgram } from "../../src/core/system/programs";
import { temporaryFolder, withEnvironment } from "../support/sandbox";
import { wtask } from "../support/wtask";

describe("wtask without an agent", () => {
  it("says how to name one, and then starts it with the task", async () => {
    const { main } = await projectWithTask();
    await withEnvironment({ WTASK_GIT: findProgram("git"), PATH: temporaryFolder() }, async () => {
      assert.match((await wtask(main, "agent", "start", "fix")).stderr, /wtask agent add/);
      assert.match((await wtask(main, "agent", "add", "absent")).stderr, /"absent" was not found/);
      await wtask(main, "agent", "add", `"${process.execPath}" -p 'process.argv[1] + "!"'`);
      assert.match((await wtask(main, "agent", "start", "fix")).stdout, /^Task #1: Fix login[^]*!/);
    });
  });
});
