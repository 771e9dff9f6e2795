import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lines } from "../../core/integration/scenario";
import { makeBlockers } from "../../core/tasks/support";
import { commit, eventually, git, read, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("a stack of tasks", () => {
  it("lands bottom first after a review fix to the lowest, without a terminal", async () => {
    const { main, manager, done } = await makeBlockers();
    const model = await done("model", { "a.txt": lines({ 2: "model" }) });
    await done("api", { "a.txt": lines({ 2: "model", 10: "api" }) }, [1]);
    await manager.tasks.add({ subject: "Page", blockedBy: [2] });
    const window = await openEditor(main);
    const { worktrees, tasks } = await window.openViews();
    await window.resizeSideBar(460);

    const page = await window.newWindowAfter(() => tasks.chooseFromMenu("#3 Page", "Work on Task"));
    const top = page.path;
    assert.equal(read(top, "a.txt"), lines({ 2: "model", 10: "api" }));
    await page.waitForStatusBar(/#3 Page.*on api/);
    await page.openFile("README.md");
    await page.typeInFile("The page");
    await page.save();
    await page.close();
    await worktrees.waitForRow(/^api ↑1 · on model/);
    await worktrees.waitForRow(/^page ●1 · on api/);
    await window.screenshot("stack");

    // The reviewer's fix replaces the very line that the two above have taken.
    write(model.path, { "a.txt": lines({ 2: "model, reviewed" }) });
    git(model.path, "commit", "--all", "--amend", "--no-edit");
    await window.runCommand("Worktree Tasks: Update All");
    await window.notifications.waitFor(/Updated api/);

    await worktrees.chooseFromMenu("page", "Merge into main…");
    await window.quickPick.choose("Squash");
    await window.dialog.waitFor(/in this order: model, api, page/);
    await window.screenshot("stack-land-all");
    await window.dialog.click("Merge All");
    await window.dialog.waitFor(/Commit the uncommitted work in "page"/);
    await window.dialog.click("Commit All");
    await window.notifications.click(/"page" is in main/, "Complete and Remove");
    await window.notifications.waitFor("Removed 3 worktrees");

    assert.equal(read(main, "a.txt"), lines({ 2: "model, reviewed", 10: "api" }));
    assert.equal(read(main, "README.md"), "# App\nThe page");
    assert.equal(git(main, "rev-list", "--count", "main"), "4");
    assert.equal(manager.tasks.get(3).status, "completed");
    assert.ok(!existsSync(top));
  });

  it("offers to land a child together with its parent, and lands nothing on Cancel", async () => {
    const { main, done } = await makeBlockers();
    await done("model", { "model.txt": "model\n" });
    await done("api", { "api.txt": "api\n" }, [1]);
    const before = git(main, "rev-parse", "main");
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.waitForRow(/^api ↑1 · on model/);
    const askToLand = async () => {
      await worktrees.chooseFromMenu("api", "Merge into main…");
      await window.quickPick.choose("Squash");
      await window.dialog.waitFor(/in this order: model, api$/);
    };

    await askToLand();
    assert.deepEqual((await window.dialog.buttons()).sort(), ["Cancel", "Merge Both"]);
    await window.dialog.click("Cancel");
    await window.dialog.box.waitFor({ state: "hidden" });
    assert.equal(git(main, "rev-parse", "main"), before);

    await askToLand();
    await window.dialog.click("Merge Both");
    await window.notifications.waitFor(/"api" is in main/);
    const landed = git(main, "log", "--reverse", "--format=", "--name-only", `${before}..main`);
    assert.deepEqual(landed.split(/\s+/), ["model.txt", "api.txt"]);
  });

  it("asks before a blocked task starts, and detaches a child from a removed parent", async () => {
    const { main, manager, done, start } = await makeBlockers();
    await done("draft", { "draft.txt": "" });
    const child = await start("child", [1]);
    commit(child.path, { "child.txt": "" });
    await manager.tasks.add({ subject: "Later", blockedBy: [2] });
    const window = await openEditor(main);
    const { worktrees, tasks } = await window.openViews();
    await window.resizeSideBar(460);

    await tasks.chooseFromMenu("#3 Later", "Work on Task");
    await window.dialog.waitFor("Task #3 is blocked by #2.");
    await window.dialog.click("Cancel");
    await tasks.chooseFromMenu("#3 Later", "Start Agent…");
    await window.dialog.waitFor("Task #3 is blocked by #2.");
    assert.equal(manager.tasks.get(3).worktree, null);
    await window.dialog.click("Start Anyway");
    await eventually(() => manager.tasks.get(3).status === "in_progress");

    await worktrees.chooseFromMenu("draft", "Remove…");
    await window.notifications.waitFor(/is not merged.*child/);
    await worktrees.waitForRow(/^child .*on draft \(removed\)/);
    await window.screenshot("stack-removed-parent");
    await worktrees.chooseFromMenu("child", "Detach from Parent…");
    await window.quickPick.choose("Drop the Work of draft");
    await window.notifications.waitFor('"child" no longer builds on draft');
    await worktrees.waitForNoRow(/on draft/);
    const present = (file: string) => existsSync(join(child.path, file));
    assert.deepEqual([present("draft.txt"), present("child.txt")], [false, true]);
  });
});
