import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { lines } from "../../core/integration/scenario";
import { makeBlockers } from "../../core/tasks/support";
import { commit, read, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("attempts in the editor", () => {
  it("are compared, and one is chosen with one Undo for the rest", async () => {
    const { main, manager, configure } = await makeBlockers();
    configure({ verify: ["git grep --quiet way.2"] });
    await manager.tasks.add({ subject: "Fix" });
    const paths: string[] = [];
    for (const attempt of [1, 2, 3]) {
      const { path } = await manager.worktrees.create({ taskId: 1, attempt });
      commit(path, { "a.txt": lines({ 0: `way ${attempt}` }) });
      await manager.integration.verify(path).catch(() => undefined);
      paths.push(path);
    }
    write(paths[2], { "notes.txt": "mine\n" });
    const window = await openEditor(main);
    const { worktrees, tasks } = await window.openViews();
    await window.resizeSideBar(460);
    await worktrees.waitForRow(/^fix-attempt-2 .*attempt at #1/);
    await tasks.waitForRow("#1 Fix 3 attempts");

    await worktrees.chooseFromMenu("fix-attempt-2", "Choose This Attempt");
    await window.dialog.waitFor('"fix-attempt-3" has work that exists only there.');
    await window.dialog.click("Remove Anyway");
    await window.notifications.waitFor("2 other attempts are in the trash.");
    assert.deepEqual(paths.map(existsSync), [false, true, false]);
    assert.equal(manager.tasks.get(1).worktree, "fix-attempt-2");
    await tasks.waitForRow("#1 Fix fix-attempt-2");

    await window.notifications.click('Chose "fix-attempt-2"', "Undo");
    await tasks.waitForRow("#1 Fix 3 attempts");
    assert.equal(read(paths[2], "notes.txt"), "mine\n");

    await tasks.chooseFromMenu("#1 Fix", "Compare Attempts…");
    await window.quickPick.waitFor("Attempts at #1 Fix");
    await window.quickPick.widget.getByText("1 changed file +1 −1 · verified").waitFor();
    await window.quickPick.widget.getByText("1 changed file +1 −1 · verify failed").waitFor();
    await window.screenshot("attempts");
    await window.quickPick.clickButton("Compare with Another Attempt", "fix-attempt-1");
    await window.quickPick.waitFor("Choose the attempt to compare with fix-attempt-1");
    await window.quickPick.choose("fix-attempt-2");
    await window.page.getByRole("tab", { name: "fix-attempt-1 ↔ fix-attempt-2" }).waitFor();
  });
});
