import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { makeProject } from "../../support/manager";
import { git, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("worktrees whose files are gone, in the editor", () => {
  it("refuses the wrong folder, and leads from Repair and Prune to the trash", async () => {
    const { main, manager } = await makeProject();
    const emptied = await manager.worktrees.create({ name: "emptied" });
    const staged = await manager.worktrees.create({ name: "staged" });
    write(staged.path, { "idea.txt": "staged" });
    git(staged.path, "add", "idea.txt");
    for (const { path } of [emptied, staged]) rmSync(path, { recursive: true });
    mkdirSync(emptied.path);

    const window = await openEditor(main);
    const { quickPick, dialog, notifications } = window;
    const { worktrees } = await window.openViews();
    await worktrees.chooseFromMenu("emptied", "Repair…");
    await dialog.click("Locate Folder…");
    await quickPick.waitForItem("emptied");
    await quickPick.type(`${main}/`);
    await quickPick.waitForItem(".git");
    await quickPick.accept();
    await notifications.waitFor('is not the folder of "emptied"');

    await worktrees.chooseFromMenu("emptied", "Repair…");
    await dialog.click("Prune");
    await notifications.waitFor('Removed "emptied"');

    await window.runCommand("Prune Missing Worktrees");
    await dialog.waitFor(/"staged" has work.*idea\.txt/);
    await window.screenshot("prune-staged");
    await dialog.click("Remove Anyway");
    await notifications.waitFor('Removed "staged"');
    assert.deepEqual((await manager.upkeep.doctor()).problems, []);
  });
});
