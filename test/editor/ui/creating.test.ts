import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  cloneRepository,
  commit,
  git,
  itOnUnix,
  makeRepository,
  read,
} from "../../support/sandbox";
import { stallSsh } from "../../support/stalled-ssh";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import { until } from "../support/waiting";
import type { Window } from "../support/window";

describe("creating in the editor", () => {
  let main: string;
  let api: string;
  let window: Window;

  before(async () => {
    api = makeRepository({}, "api");
    const workspace = JSON.stringify({ folders: [{ path: "." }, { path: api }] });
    main = cloneRepository(makeRepository({ "all.code-workspace": workspace }));
    git(main, "switch", "-c", "feature/checkout-redesign");
    commit(main, {}, "Close #12");
    await wtaskJson(main, "task", "add", "Add a dark theme");
    await wtaskJson(main, "create", "old");
    window = await openEditor(main, { settings: { "worktreeTasks.openIn": "newWindow" } });
  });
  afterEach(async () => {
    for (const other of window.editor.windows) if (other.page !== window.page) await other.close();
    await window.press("Escape");
  });
  after(() => window.editor.close());

  async function highlights(typed: string, row: string) {
    await window.quickPick.type(typed);
    const focused = window.quickPick.widget.locator(".monaco-list-row.focused");
    // The highlight may pass over the right row on its way to a wrong one.
    await window.page.waitForTimeout(500);
    const texts = () => focused.allTextContents();
    await until(texts, (it) => it.join().includes(row), `${row} for "${typed}"`);
  }

  async function newWorktree(start: () => Promise<void>, name: string) {
    await window.runCommand("Worktree Tasks: New Worktree");
    await window.quickPick.waitFor("Choose where to start");
    await start();
    await window.quickPick.waitFor("Name the worktree");
    await window.quickPick.type(name);
    await window.quickPick.accept();
  }

  it("says that the window's own branch is open here, and offers no way to open it", async () => {
    await window.runCommand("Worktree Tasks: New Worktree");
    await window.quickPick.choose("Continue on an Existing Branch");
    await window.quickPick.waitFor("Choose the branch to continue on");
    await window.quickPick.choose("feature/checkout-redesign");
    await window.notifications.waitFor("It is open in this window");
  });

  it("lets typed text choose only what it names exactly", async () => {
    await window.runCommand("Enter Worktree");
    await window.quickPick.waitFor("Type what you want to do");
    await highlights("Checkout", "New task from main");
    await highlights("Add theme", "New task from main");
    await window.screenshot("enter-loose-match");
    await highlights("add a dark theme", "#1 Add a dark theme");
    await highlights("#1", "#1 Add a dark theme");
    await highlights("old", "wt/old");
    await highlights("ol", "New task from main");
    await highlights("", "wt/old");
    await window.quickPick.cancel();

    await window.runCommand("Worktree Tasks: New Worktree");
    await window.quickPick.waitFor("Choose where to start");
    await highlights("#12", "as Typed");
    await highlights("origin/main", "origin/main");
  });

  it("asks before it opens an old worktree in place of a new one", async () => {
    await newWorktree(() => window.quickPick.choose("From feature"), "old");
    await window.dialog.waitFor(/"old" already exists[^]*Nothing was created/);
    await window.dialog.click("Cancel");
  });

  it("has unsaved editors saved before it copies my changes", async () => {
    await window.openFile("README.md");
    await window.typeInFile("Unsaved");
    await newWorktree(() => window.quickPick.choose("With My Uncommitted Changes"), "copy");
    await window.dialog.waitFor("Save your changes first?");
    const { path } = await window.newWindowAfter(() => window.dialog.click("Save and Continue"));
    assert.match(read(path, "README.md"), /Unsaved/);
  });

  itOnUnix("offers the last fetched base while ssh is silent", async () => {
    const silence = stallSsh(main);
    await newWorktree(() => window.quickPick.clickButton("Fetch First", "Default Branch"), "late");
    await window.notifications.waitFor("Still waiting for origin");
    await window.screenshot("fetch-stalled");
    const link = window.page.getByRole("link", { name: "Use the Last Fetched" });
    const { path } = await window.newWindowAfter(() => link.click());
    rmSync(silence);
    assert.equal(git(path, "rev-parse", "HEAD"), git(main, "rev-parse", "origin/main"));
  });

  it("says in a worktree's workspace which folder is still the original", async () => {
    const opened = await window.editor.open(join(`${main}.worktrees`, "old", "all.code-workspace"));
    await opened.notifications.waitFor(`${api} is still the original`);
    await opened.screenshot("workspace-original");
  });
});
