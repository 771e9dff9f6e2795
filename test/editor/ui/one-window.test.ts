import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { lines, makeScenario } from "../../core/integration/scenario";
import { commit, eventually, read, write } from "../../support/sandbox";
import { startWtask, wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import { until, untilOneMatches } from "../support/waiting";

describe("working in one window", () => {
  it("says a worktree's conflicts and who uses it, and offers no row's actions on a group", async () => {
    const { main, manager, committed, edited } = await makeScenario();
    await edited("old");
    await wtaskJson(main, "remove", "old", "--release-task");
    await committed("busy", { "a.txt": lines({ 2: "by busy" }) });
    commit(main, { "a.txt": lines({ 2: "by main" }) });
    await manager.tasks.complete((await manager.tasks.add({ subject: "Done" })).id);
    const run = startWtask(main, ["run", "busy", "--", "node", "-e", "setInterval(() => {}, 1e3)"]);
    const window = await openEditor(main);
    const { worktrees, tasks } = await window.openViews();
    try {
      await worktrees.waitForRow(/^busy .*conflicts with main.*In use by /);
    } finally {
      await manager.agents.stop("busy");
      await run.finished;
    }

    assert.deepEqual(await worktrees.openMenu("Removed"), ["Delete Permanently…"]);
    await window.press("Escape");
    const completed = await tasks.row("Completed");
    assert.equal(await completed.locator(".action-label").count(), 0);
  });

  it("keeps rows in line when one of them gets changes to expand", async () => {
    const { main, edited } = await makeScenario();
    const [first] = [await edited("first"), await edited("second")];
    const { worktrees } = await (await openEditor(main)).openViews();
    await worktrees.waitForRow(/^second · #2/);
    write(first, { "new.txt": "new\n" });
    await worktrees.waitForRow(/^first ●1/);
    const indentOf = async (name: string) =>
      (await (await worktrees.row(name)).locator(".label-name").boundingBox())?.x;
    const indents = async () => [await indentOf("first"), await indentOf("second")];
    await until(indents, ([a, b]) => a > 0 && a === b, "both rows start at one place");
  });

  it("does not take its own unsaved file for another window", async () => {
    const { main, manager, edited } = await makeScenario();
    const path = await edited("fix", { "new.txt": "new\n" });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.expand("fix");
    await worktrees.click("new.txt");
    await untilOneMatches(() => window.tabTitles(), "new.txt (fix)", "a tab");
    await window.typeInFile("Not saved yet.");
    await eventually(async () => (await manager.worktrees.get("fix")).used_by.length === 1);

    // Once the row shows a later change, it knows of the window too.
    await manager.upkeep.lock("fix", "");
    assert.doesNotMatch(await worktrees.waitForRow(/^fix .*locked/), /another window/);
    await window.editor.open(path);
    await worktrees.waitForRow(/^fix .*open in another window/);
  });

  it("exits a worktree that was added to the workspace, and leaves the other folders alone", async () => {
    const { main, committed, edited } = await makeScenario();
    const path = await committed("fix", { "b.txt": "fixed\n" });
    await edited("other");
    const file = join(dirname(main), "app.code-workspace");
    write(dirname(main), { "app.code-workspace": JSON.stringify({ folders: [{ path: "app" }] }) });
    const window = await openEditor(file);
    const { worktrees } = await window.openViews();
    await worktrees.chooseFromMenu("fix", "Add to Workspace");
    await worktrees.waitForRow(/^fix .*this window/);

    await window.clickStatusBar("2 worktrees");
    await window.quickPick.choose("Exit Worktree");
    await window.quickPick.waitFor("Exit #1 Do fix");
    await window.quickPick.choose("Merge into main and Remove");
    await window.notifications.waitFor(/"fix" is in main. It was not verified.*only the worktree/);
    assert.ok(!existsSync(path));
    assert.equal(read(main, "b.txt"), "fixed\n");
    assert.deepEqual(JSON.parse(read(file)).folders, [{ path: "app" }]);
  });
});
