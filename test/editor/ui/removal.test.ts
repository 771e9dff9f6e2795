import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { commit, eventually, makeRepository, read, write } from "../../support/sandbox";
import { startWtask, wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

describe("removing worktrees", () => {
  it("asks about an unsaved editor in a second window, and Undo brings its text back", async () => {
    const main = makeRepository();
    const { path } = await wtaskJson(main, "create", "fix");
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    const second = await window.newWindowAfter(() => worktrees.click("fix"));
    await second.openFile("README.md");
    await second.typeInFile("Not saved yet.");
    await worktrees.waitForRow(/^fix .*open in another window/);

    await worktrees.chooseFromMenu("fix", "Remove…");
    await window.dialog.waitFor(/1 editor has unsaved changes.*README\.md/);
    await window.screenshot("remove-unsaved");
    await second.navigatesAfter(() => window.dialog.click("Remove Anyway"));
    assert.equal(second.path, main);
    await window.notifications.waitFor('Removed "fix"');
    assert.ok(!existsSync(path));

    await window.notifications.click('Removed "fix"', "Undo");
    await window.notifications.waitFor('Restored "fix"');
    assert.equal(read(path, "README.md"), "# App\n");
    assert.equal(read(path, "README.unsaved.md"), "# App\nNot saved yet.");
  });

  // A mount point cannot be renamed, like a folder on Windows that a language server works in.
  it("leaves a folder that its own window holds, and removes it from where it lands", async function () {
    const main = makeRepository();
    await wtaskJson(main, "task", "add", "Fix");
    const { path } = await wtaskJson(main, "create", "--task", "1");
    write(path, { "notes.md": "my notes" });
    if (spawnSync("mount", ["--bind", path, path]).status !== 0) this.skip();
    const window = await openEditor(path);
    try {
      await window.waitForStatusBar("#1 Fix ●1");
      await window.runCommand("Exit Worktree");
      await window.quickPick.choose("Complete Task and Remove");
      await window.dialog.waitFor("notes.md");
      const left = window.page.waitForEvent("domcontentloaded");
      await window.dialog.click("Remove Anyway");
      await left;
      assert.ok(existsSync(path));
    } finally {
      execFileSync("umount", ["--lazy", path]);
    }

    await window.notifications.waitFor('Removed "fix" and completed task #1');
    assert.ok(!existsSync(path));
    await window.notifications.click('Removed "fix"', "Undo");
    await window.notifications.waitFor('Restored "fix"');
    assert.equal(read(path, "notes.md"), "my notes");
  });

  it("undoes several removals past one that is cancelled, and names a branch's last copy", async () => {
    const main = makeRepository();
    const paths: Record<string, string> = {};
    for (const name of ["one", "three", "two"]) {
      paths[name] = (await wtaskJson(main, "create", name)).path;
    }
    commit(paths.three, { "done.txt": "done" });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.select("one", "three", "two");
    await worktrees.chooseFromMenu("two", "Remove…");
    await window.notifications.waitFor("Removed 3 worktrees");
    write(paths.three, { "in-the-way.txt": "" });
    await window.notifications.click("Removed 3 worktrees", "Undo");
    await window.quickPick.waitFor("Under Another Name");
    await window.page.keyboard.press("Escape");
    await window.notifications.waitFor('Restored 2 of 3 worktrees. "three" stays in the trash.');
    assert.ok(existsSync(paths.one) && existsSync(paths.two));

    await wtaskJson(main, "delete-branch", "three", "--discard");
    await window.runCommand("Delete Permanently");
    await window.dialog.waitFor("last copy of commits that were on wt/three");
    await window.screenshot("delete-last-copy");
  });

  it("has one dialog for several, stops what runs, and restores and empties the trash", async () => {
    const main = makeRepository({ ".gitignore": ".env\ncache/\n" });
    const paths: Record<string, string> = {};
    for (const name of ["busy", "cached", "draft"]) {
      paths[name] = (await wtaskJson(main, "create", name)).path;
    }
    write(paths.cached, { "cache/blob": "x" });
    commit(paths.draft, { "done.txt": "done" });
    write(paths.draft, { ".env": "KEY=1", "README.md": "edited", "notes.md": "my notes" });
    const run = startWtask(main, ["run", "busy", "--", "node", "-e", "setInterval(() => {}, 1e3)"]);
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.waitForRow(/^busy .*In use/);

    await worktrees.select("busy", "cached", "draft");
    await worktrees.chooseFromMenu("draft", "Remove…");
    await window.dialog.waitFor(/"busy" cannot be removed yet.*In use by node/);
    await window.dialog.click("Stop and Remove");
    await run.finished;
    await window.dialog.waitFor("2 worktrees have work that exists only there");
    await window.screenshot("remove-several");

    await window.dialog.click("Look First");
    await window.quickPick.waitForItem("notes.md");
    await window.screenshot("remove-look");
    await window.quickPick.choose("Back");
    await window.dialog.click("Always Treat as Disposable…");
    await window.quickPick.accept();
    await window.dialog.waitFor('"draft" has work that exists only there');
    await window.dialog.click("Keep 1, Remove 2");
    await window.notifications.waitFor("Removed 2 worktrees");
    assert.equal((await wtaskJson(main, "status", "draft")).status, "kept");

    await wtaskJson(main, "create", "cached", "--branch", "wt/cached");
    await worktrees.expand("Removed");
    await worktrees.waitForRow(/^busy .*B · expires in 30 days/);
    await window.screenshot("removed-rows");
    await worktrees.clickInline(/^cached .*expires/, "Restore");
    await window.quickPick.waitFor("Under Another Name");
    await window.quickPick.accept();
    await window.notifications.waitFor('Restored "cached-2"');
    assert.equal(read(`${paths.cached}-2`, "cache", "blob"), "x");

    await window.runCommand("Delete Permanently");
    await window.dialog.waitFor('Delete "busy" for good?');
    await window.dialog.click("Delete Permanently");
    await eventually(async () => (await wtaskJson(main, "trash", "list")).trash.length === 0);
  });
});
