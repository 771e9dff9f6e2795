import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { makeScenario } from "../../core/integration/scenario";
import { eventually, read, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("attempts in the editor", () => {
  it("are made and compared, and one is chosen with one Undo for the rest", async () => {
    const writes = 'fs.writeFileSync("way.txt", process.env.WTASK_NAME + "\\n")';
    const bot = [process.execPath, "-e", writes, "${prompt}"];
    const verify = ["git grep --quiet attempt-2"];
    const { main, manager } = await makeScenario({ verify, agents: { first: bot, second: bot } });
    await manager.tasks.add({ subject: "Fix" });
    const window = await openEditor(main);
    const { worktrees, tasks } = await window.openViews();
    await window.resizeSideBar(460);

    await tasks.chooseFromMenu("#1 Fix", "Try Several Ways…");
    await window.quickPick.waitFor("Choose the agents");
    await window.quickPick.choose(/^first$/);
    await window.quickPick.choose(/^second$/);
    await window.quickPick.widget.getByRole("button", { name: "OK" }).click();
    await window.quickPick.waitFor("How many attempts at #1 Fix?");
    await window.quickPick.choose("3 attempts");
    await window.dialog.click("Start");
    await eventually(() => manager.tasks.get(1).work === "needs_user");
    await window.notifications.waitFor("1 of 3 attempts passed");
    await worktrees.waitForRow(/^fix-attempt-2 .*attempt at #1/);
    await tasks.waitForRow(/^#1 Fix .*3 attempts/);
    const paths = (await manager.attempts.compare(1)).map(({ path }) => path);
    write(paths[2], { "notes.txt": "mine\n" });

    await worktrees.chooseFromMenu("fix-attempt-2", "Choose This Attempt");
    await window.dialog.waitFor('"fix-attempt-3" has work that exists only there.');
    await window.dialog.click("Remove Anyway");
    await window.notifications.waitFor("2 other attempts are in the trash.");
    assert.deepEqual(paths.map(existsSync), [false, true, false]);
    assert.equal(manager.tasks.get(1).worktree, "fix-attempt-2");
    await tasks.waitForNoRow(/3 attempts/);

    await window.notifications.click('Chose "fix-attempt-2"', "Undo");
    await tasks.waitForRow(/^#1 Fix .*3 attempts/);
    assert.equal(read(paths[2], "notes.txt"), "mine\n");

    await tasks.chooseFromMenu("#1 Fix", "Compare Attempts…");
    await window.quickPick.waitFor("Attempts at #1 Fix");
    await window.quickPick.widget.getByText("second · 1 changed file +1 −0 · verified").waitFor();
    await window.quickPick.widget
      .getByText("first · 1 changed file +1 −0 · verify failed")
      .waitFor();
    await window.screenshot("attempts");
    await window.quickPick.clickButton("Compare with Another Attempt", "fix-attempt-1");
    await window.quickPick.waitFor("Choose the attempt to compare with fix-attempt-1");
    await window.quickPick.choose("fix-attempt-2");
    await window.page.getByRole("tab", { name: "fix-attempt-1 ↔ fix-attempt-2" }).waitFor();
  });
});
