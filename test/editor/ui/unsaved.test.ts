import assert from "node:assert/strict";
import { existsSync, renameSync } from "node:fs";
import { makeProject } from "../../support/manager";
import { eventually, git, read, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";
import { textsOf, untilOneMatches } from "../support/waiting";
import type { Window } from "../support/window";

const tabs = (window: Window) => window.page.locator(".tabs-container .tab.dirty");
const waitForUnsaved = (window: Window, title: string) =>
  untilOneMatches(() => textsOf(tabs(window)), title, "an unsaved tab");

describe("unsaved text when a worktree's folder changes its place", () => {
  it("comes along after Rename, and after a move by hand and Repair", async () => {
    const { manager } = await makeProject();
    const { path } = await manager.worktrees.create({ name: "own" });
    const window = await openEditor(path);
    await window.waitForStatusBar("own");
    await window.runCommand("New Untitled Text File");
    await window.typeInFile("My idea");
    await window.runCommand("Worktree Tasks: Rename");
    await window.quickPick.choose("own");
    await window.quickPick.waitFor("New name");
    await window.quickPick.type("op");
    await window.navigatesAfter(() => window.quickPick.accept());
    await waitForUnsaved(window, "My idea");

    const before = window.path;
    await window.openFile("README.md");
    await window.typeInFile("Typed.");
    renameSync(before, `${before}-b`);
    await window.navigatesAfter(() => manager.upkeep.repair());
    assert.equal(window.path, `${before}-b`);
    await waitForUnsaved(window, "README.md");
    await tabs(window).filter({ hasText: "README.md" }).click();
    await window.save();
    assert.equal(read(window.path, "README.md"), "# App\nTyped.");
    assert.ok(!existsSync(before));
    assert.equal(await tabs(window).count(), 1);
  });

  it("outlives its closed window, through a rename and through a removal", async () => {
    const { main, manager } = await makeProject();
    const { path } = await manager.worktrees.create({ name: "fix" });
    write(path, { ".env": "KEY=1\n" });
    const closeWithText = async (window: Window) => {
      // VS Code writes its own backup a second after the last key.
      await window.page.waitForTimeout(2500);
      await window.close();
      await eventually(async () => (await manager.worktrees.list())[1].used_by.length === 0);
    };
    const first = await openEditor(path, { settings: { "search.useIgnoreFiles": false } });
    await first.waitForStatusBar("fix");
    await first.openFile(".env");
    await first.typeInFile("SECRET=2");
    await closeWithText(first);

    const renamed = await manager.upkeep.rename("fix", "better");
    const second = await first.editor.open(renamed.path);
    await waitForUnsaved(second, ".env");
    await closeWithText(second);

    await manager.upkeep.lock("better", "on a stick");
    const window = await first.editor.open(main);
    const { worktrees } = await window.openViews();
    for (const answer of ["Cancel", "Remove Anyway"]) {
      await worktrees.chooseFromMenu("better", "Remove…");
      await window.dialog.waitFor("on a stick");
      await window.dialog.click("Unlock and Remove");
      await window.dialog.waitFor(/1 editor has unsaved changes.*\.env/);
      await window.dialog.click(answer);
    }
    await window.notifications.click('Removed "better"', "Undo");
    await window.notifications.waitFor(/Restored "better".*\.env\.unsaved/);
    assert.equal(read(renamed.path, ".env.unsaved"), "KEY=1\nSECRET=2");
    assert.equal(git(renamed.path, "status", "--short"), "");
  });
});
