import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { eventually, git, makeRepository, temporaryFolder } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import type { Tree } from "../support/tree";
import { until, type Text } from "../support/waiting";

/** Leaves the menu open. It is not refreshed while it is, so this opens it until it is right. */
async function expectMenu(tree: Tree, row: Text, expected: string[]) {
  const open = () => tree.closeMenu().then(() => tree.openMenu(row));
  await until(open, (entries) => isDeepStrictEqual(entries, expected), expected.join(", "));
}

describe("the menus", () => {
  it("show what applies, name main only where it is the target, and push only to a remote", async () => {
    const main = makeRepository();
    git(main, "branch", "release");
    await wtaskJson(main, "task", "add", "Fix login");
    const { path } = await wtaskJson(main, "create", "login", "--task", "1");
    await wtaskJson(main, "create", "backport", "--from", "release");
    const window = await openEditor(path);
    const { quickPick } = window;
    const { worktrees, tasks } = await window.openViews();
    const [work, end] = [
      ["Review Changes", "Start Agent…"],
      ["Keep", "Remove…", "More"],
    ];
    const toMain = ["Update from main", "Merge into main…"];

    await expectMenu(worktrees, "backport", [
      "Open in New Window",
      ...work,
      "Update Worktree",
      "Merge into Target Branch…",
      ...end,
    ]);
    await expectMenu(worktrees, /login/, [...work, ...toMain, ...end]);
    assert.doesNotMatch((await worktrees.openSubmenu()).join(), /Push|Pull Request/);
    await window.screenshot("menus-worktree");
    await worktrees.closeMenu();
    await window.runCommand("Exit Worktree");
    await quickPick.waitForItem("Merge into main and Remove");
    assert.doesNotMatch((await quickPick.items()).join(), /Push/);
    await quickPick.cancel();
    await window.runCommand("Worktree Tasks: Work on Task");
    await quickPick.waitForItem("#1 Fix login");
    await quickPick.cancel();
    await window.press("F1");
    await quickPick.type(">Worktree Tasks: P");
    await quickPick.waitForItem("Copy Path");
    assert.doesNotMatch((await quickPick.items()).join(), /Push|Pull Request|Prune/);
    await quickPick.cancel();

    git(main, "remote", "add", "origin", temporaryFolder());
    await expectMenu(worktrees, /login/, [
      ...work,
      ...toMain,
      "Push and Open Pull Request",
      ...end,
    ]);
    await worktrees.closeMenu();
    await tasks.openMenu("Fix login");
    await tasks.openSubmenu();
    await window.screenshot("menus-task");
    await tasks.closeMenu();

    await worktrees.select(/login/, "backport");
    await worktrees.chooseFromMenu(/login/, "Merge into Target Branch…");
    await quickPick.waitForItem("Squash");
    await quickPick.cancel();
    await worktrees.chooseFromMenu("backport", "Lock…");
    await quickPick.waitFor("Reason (optional)");
    await quickPick.accept();
    // The submenu acts on the whole selection too.
    await eventually(() => git(main, "worktree", "list").match(/ locked$/gm)?.length === 2);
  });
});
