import assert from "node:assert/strict";
import { eventually, hasEnded } from "../../support/sandbox";
import { projectWithAgent } from "../../support/scripted-agent";
import { openEditor } from "../support/open-editor";

describe("Work Through Tasks", () => {
  it("shows each task's step, outlives a reload, and can be stopped", async () => {
    const script = `
      if (id === 1) { console.log("No idea " + 6 * 7); process.exit(1); }
      await until("never");`;
    const { main, manager, turns } = await projectWithAgent(script, [[], []]);
    const window = await openEditor(main, { size: { width: 1280, height: 900 } });
    try {
      const { tasks } = await window.openViews();
      await tasks.waitForRow(/Job 2/);
      await window.runCommand("Work Through Tasks");
      await window.quickPick.choose("Keep for Review");
      await window.dialog.waitFor("with your rights");
      await window.dialog.click("Start");
      await tasks.waitForRow(/Job 1.*needs you/);
      await tasks.waitForRow(/Job 2.*agent at work/);
      await eventually(() => turns(2).length);

      await window.reload();
      await window.openViews();
      await tasks.waitForRow(/Job 2.*agent at work/);
      await window.runCommand("Show Agent Output");
      await window.quickPick.choose("Job 1");
      await window.waitForTerminal("No idea 42");
      await window.screenshot("work-through");
      assert.equal(manager.tasks.get(2).work, "agent");

      await window.runCommand("Stop Working Through Tasks");
      await tasks.waitForRow(/Job 2.*paused/);
      await hasEnded(turns(2)[0].pid);
    } finally {
      await manager.work.stop();
    }
  });
});
