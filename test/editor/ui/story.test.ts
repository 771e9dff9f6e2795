import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commit, git, makeRepository, read, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import type { Window } from "../support/window";

/** A window that is halfway through a feature, with workspace trust on. */
async function inTheMiddleOfAFeature() {
  const main = makeRepository();
  git(main, "switch", "-c", "feature");
  commit(main, { "feature.txt": "half\n" });
  write(main, { "feature.txt": "half, and a bit\n" });
  const window = await openEditor(main, { workspaceTrust: true });
  await window.waitForStatusBar("Trust to see tasks");
  await window.trust("folder");
  await window.waitForStatusBar("0 worktrees");
  return { main, window, path: join(`${main}.worktrees`, "fix-login") };
}

async function enterFixLogin(window: Window, whileRestricted?: (opened: Window) => Promise<void>) {
  await window.runCommand("Enter Worktree");
  await window.quickPick.waitFor("Type what you want to do");
  await window.quickPick.type("Fix login");
  const hotfix = await window.newWindowAfter(() => window.quickPick.accept("New task from main"));
  await whileRestricted?.(hotfix);
  await hotfix.trust("parent");
  await hotfix.waitForStatusBar(/^#1 Fix login$/);
  return hotfix;
}

function assertFeatureUntouched(main: string) {
  assert.equal(git(main, "status", "--short", "--branch"), "## feature\n M feature.txt");
  assert.equal(read(main, "feature.txt"), "half, and a bit\n");
}

describe("an urgent bug in the middle of a feature", () => {
  it("is fixed in a window of its own, and kept", async () => {
    const { main, window, path } = await inTheMiddleOfAFeature();
    const hotfix = await enterFixLogin(window, async (opened) => {
      await opened.notifications.waitFor(`Trust its parent folder ${main}.worktrees once`);
      await opened.screenshot("trust-tip");
    });
    assert.equal(hotfix.path, path);
    assert.ok(!existsSync(join(path, "feature.txt")));

    await hotfix.openFile("README.md");
    await hotfix.typeInFile("Logging in works again.");
    await hotfix.save();
    await hotfix.waitForStatusBar(/^#1 Fix login ●1$/);
    git(path, "commit", "-am", "Fix login");
    await hotfix.waitForStatusBar(/^#1 Fix login ↑1$/);

    await hotfix.runCommand("Exit Worktree");
    await hotfix.quickPick.waitFor("Exit #1 Fix login");
    await hotfix.navigatesAfter(() => hotfix.quickPick.accept(/^Keep/));
    assert.equal(hotfix.path, main);

    const { worktrees } = await window.openViews();
    await worktrees.waitForRow("Kept 1");
    await worktrees.expand("Kept");
    await worktrees.waitForRow(/^fix-login ↑1 .*#1 Fix login/);
    assertFeatureUntouched(main);
  });

  it("is removed within six actions, and Undo brings it back", async () => {
    const { main, window, path } = await inTheMiddleOfAFeature();
    const hotfix = await enterFixLogin(window);
    const fix = commit(path, { "login.txt": "fixed\n" });
    await hotfix.waitForStatusBar("↑1");

    await hotfix.runCommand("Exit Worktree");
    await hotfix.navigatesAfter(() => hotfix.quickPick.choose(/^Complete Task and Remove/));
    assert.equal(hotfix.path, main);
    await hotfix.notifications.waitFor(/Removed.*fix-login/);
    assert.ok(window.editor.actions.length <= 6, window.editor.actions.join("\n"));
    assert.ok(!existsSync(path));
    assert.equal((await wtaskJson(main, "task", "show", "1")).status, "completed");

    await hotfix.notifications.click(/Removed.*fix-login/, "Undo");
    await hotfix.waitForStatusBar("1 worktree");
    await (await hotfix.openViews()).worktrees.waitForRow(/^fix-login ↑1 .*#1 Fix login/);
    assert.equal(git(path, "rev-parse", "HEAD"), fix);
    assert.equal(git(path, "status", "--short"), "");
    assertFeatureUntouched(main);
  });
});
