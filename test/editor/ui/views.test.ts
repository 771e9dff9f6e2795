import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, git, makeRepository, temporaryFolder, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

describe("the views", () => {
  it("follow a terminal, and keep, remove, restore and open by mouse", async () => {
    const main = makeRepository({ "web/index.html": "" });
    const window = await openEditor(join(main, "web"));
    const { worktrees, tasks } = await window.openViews();
    await worktrees.waitForWelcome("Start something new");
    await tasks.waitForWelcome("Note what there is to do");

    await wtaskJson(main, "task", "add", "Fix login");
    await tasks.waitForRow("#1 Fix login");
    const { path } = await wtaskJson(main, "create", "--task", "1");
    await tasks.waitForRow(/^#1 Fix login .*Worktree: fix-login/);
    git(main, "worktree", "add", join(temporaryFolder(), "by-hand"));
    await worktrees.waitForRow("by-hand");
    write(path, { "a.txt": "", "b.txt": "" });
    await worktrees.waitForRow(/^fix-login ●2/);

    await worktrees.select("fix-login", "by-hand");
    await worktrees.chooseFromMenu("by-hand", "Keep");
    await worktrees.waitForRow("Kept 2");
    await worktrees.chooseFromMenu("by-hand", "Remove…");
    await worktrees.waitForRow("Removed 1");
    await worktrees.expand("Removed");
    await worktrees.chooseFromMenu("by-hand", "Restore");
    await worktrees.waitForNoRow(/^Removed/);

    const opened = await window.newWindowAfter(() => worktrees.click("fix-login"));
    assert.equal(opened.path, join(path, "web"));
    await opened.waitForStatusBar("#1 Fix login ●2");
    await tasks.waitForRow("In Progress 1");
  });

  it("show users' text as text, and say when the ledger is damaged", async () => {
    const main = makeRepository();
    const subject = "$(bug) [go](command:workbench.action.closeWindow)";
    await wtaskJson(main, "task", "add", subject);
    const { path } = await wtaskJson(main, "create", "odd", "--task", "1");
    const window = await openEditor(path);
    await window.waitForStatusBar(/#1 \$\u200b\(bug\) \[go\]/);
    const { worktrees, tasks } = await window.openViews();
    await tasks.waitForRow(subject);

    await window.runCommand("Delete Task");
    await window.quickPick.choose("#1");
    await window.notifications.waitFor('cannot be deleted while it has the worktree "odd"');
    await window.runCommand("Edit Task Description");
    await window.quickPick.choose("#1");
    await window.quickPick.waitFor(/Describe #1 .*command:workbench/);
    assert.equal(await window.quickPick.widget.locator("a[href^='command:']").count(), 0);
    await window.quickPick.cancel();

    writeFileSync(join(main, ".git", "wtask", "ledger.json"), "{ torn");
    await worktrees.pane.getByText("cannot be read").waitFor();
    await worktrees.waitForRow(/^odd /);
  });

  it("run no git in Restricted Mode, and say what to do", async function () {
    if (process.platform === "win32") this.skip();
    const main = makeRepository();
    const ran = join(temporaryFolder(), "ran");
    const window = await openEditor(main, {
      workspaceTrust: true,
      env: { GIT_TRACE: ran },
      settings: { "git.enabled": false },
    });
    const { worktrees } = await window.openViews();
    await worktrees.waitForWelcome("Restricted Mode");
    await window.runCommand("Enter Worktree");
    await window.notifications.waitFor("only in a folder that you trust");
    assert.ok(!existsSync(ran));

    await window.trust("folder");
    await worktrees.waitForWelcome("Start something new");
    assert.ok(existsSync(ran));
  });

  it("notice git init, and give several repositories a level each", async () => {
    const folder = temporaryFolder();
    const window = await openEditor(folder);
    await (await window.openViews()).worktrees.waitForWelcome("Open a git repository");
    git(folder, "init");
    await window.waitForStatusBar("0 worktrees");

    const [shop, blog] = [makeRepository({}, "shop"), makeRepository({}, "博客 (old)")];
    await wtaskJson(blog, "create", "draft");
    const workspace = join(temporaryFolder(), "both.code-workspace");
    writeFileSync(workspace, JSON.stringify({ folders: [{ path: shop }, { path: blog }] }));
    const both = await window.editor.open(workspace);
    const { worktrees } = await both.openViews();
    await worktrees.waitForRow(/^shop$/);
    await worktrees.waitForRow(/^博客 \(old\)$/);
    await worktrees.waitForRow(/^draft /);

    await both.runCommand("Add Task");
    await both.quickPick.choose("博客");
    await both.quickPick.waitFor("What do you want to do?");
    await both.quickPick.type("写文章");
    await both.quickPick.accept();
    await eventually(async () => (await wtaskJson(blog, "task", "list")).tasks.length === 1);
    assert.deepEqual((await wtaskJson(shop, "task", "list")).tasks, []);
  });
});
