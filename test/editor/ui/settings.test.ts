import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { thisProcess } from "../../../src/core/system/holder";
import { editLedger } from "../../support/manager";
import { commit, eventually, git, makeRepository } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

describe("the editor says only what happened", () => {
  it("to a setup without commands, to settings that a branch lacks, and to three tasks", async () => {
    const main = makeRepository();
    git(main, "branch", "old");
    commit(main, { ".wtask.json": '{"verify": ["npm test"]}' });
    await wtaskJson(main, "approve", "--yes");
    await wtaskJson(main, "create", "plain");
    for (const subject of ["One", "Two", "Three"]) await wtaskJson(main, "task", "add", subject);
    await wtaskJson(main, "task", "claim", "2", "--owner", "ada");
    git(main, "switch", "old");
    const window = await openEditor(main);
    const { tasks } = await window.openViews();

    await tasks.select("#1 One", "#2 Two", "#3 Three");
    await tasks.chooseFromMenu("#1 One", "Delete Task…");
    await window.dialog.waitFor(/Delete 2 tasks.*Task #2 is claimed by ada/s);
    await window.dialog.click("Delete");
    await tasks.waitForNoRow(/#1 One|#3 Three/);

    await window.runCommand("Run Setup Again");
    await window.quickPick.choose("plain");
    await window.notifications.waitFor("No setup commands are configured, so none ran in plain.");
    await window.notifications.click("no longer have verify", "Review…");
    await window.dialog.waitFor(/To be removed[^]*npm test/);
    await window.screenshot("settings-removal");
    await window.dialog.click("Cancel");
    assert.deepEqual((await wtaskJson(main, "approve", "--yes")).removed, { verify: ["npm test"] });
  });

  it("to several worktrees, and to a command that would lack its variables", async () => {
    const main = makeRepository({ ".wtask.json": '{"env": {"DB": "${name}"}}' });
    await wtaskJson(main, "create", "a-stuck");
    const { path } = await wtaskJson(main, "create", "b-fine");
    const holder = { ...thisProcess(), pid: 2 ** 22 + 1 };
    editLedger(main, (it) => (it.worktrees[0].operation = { kind: "move", holder, details: {} }));
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();

    await worktrees.select("a-stuck", "b-fine");
    await worktrees.chooseFromMenu("b-fine", "Keep");
    await window.notifications.waitFor("Done: b-fine. Not done: a-stuck.");

    await window.runCommand("Run in Worktree…");
    await window.quickPick.choose("b-fine");
    await window.quickPick.waitFor("The command to run");
    await window.quickPick.type(`node -e "fs.writeFileSync(process.env.DB, '')"`);
    await window.quickPick.accept();
    await window.dialog.click("Approve");
    await eventually(() => existsSync(join(path, "b-fine")), 30_000);
  });
});
