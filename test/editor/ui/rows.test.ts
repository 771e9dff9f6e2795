import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { makeBusyScene, type BusyScene } from "../../../scripts/demo/busy";
import { makeRepository, temporaryFolder } from "../../support/sandbox";
import { wtask, wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import type { Tree } from "../support/tree";
import { textsOf, until, type Text } from "../support/waiting";

/** Waits for a row's icon and badge, which are in sight however long its title is. */
async function showsMarks(tree: Tree, text: Text, icon: string, badge: string) {
  const read = async () =>
    (await tree.row(text)).evaluate((row) => {
      const label = row.querySelector(".monaco-icon-label");
      const { content } = row.ownerDocument.defaultView.getComputedStyle(label, "::after");
      const classes = row.querySelector(".custom-view-tree-node-item-icon").className;
      return [/codicon-(\S+)/.exec(classes)?.[1], /^"(.*)"$/.exec(content)?.[1] ?? ""];
    });
  await until(read, (it) => isDeepStrictEqual(it, [icon, badge]), `${icon} ${badge} on ${text}`);
}

describe("rows at the side bar's default width", () => {
  let scene: BusyScene | undefined;
  after(() => scene?.stop());

  it("show who needs the user among eight busy worktrees, as the board does", async () => {
    scene = await makeBusyScene(temporaryFolder());
    const window = await openEditor(scene.main, { size: { width: 1280, height: 1200 } });
    const { worktrees, tasks } = await window.openViews();

    const marks = [
      ["#1 Customers", "bell-dot", "?"],
      ["#2 Search", "play-circle", ""],
      ["#3 Accept", "warning", ""],
      ["#5 Password", "error", "✕"],
      ["#7 Update", "warning", "!"],
      ["#8 Let", "git-merge", "✓"],
    ];
    for (const tree of [worktrees, tasks]) {
      for (const [title, icon, badge] of marks) await showsMarks(tree, title, icon, badge);
    }

    for (const text of ["demo-agent is waiting for you", "owner: design", "blocked by #1"]) {
      const line = tasks.pane.locator(".monaco-icon-label-container", { hasText: text });
      assert.ok(await line.evaluate((it) => it.scrollWidth <= it.clientWidth), text);
    }

    await wtask(scene.paths.coupons, "agent", "waiting");
    await showsMarks(worktrees, "coupons", "warning", "?");
    await worktrees.expand("coupons");
    await worktrees.waitForRow(/^conflicts with #4 in cart\.js/);
    await worktrees.waitForRow(/^waiting for you/);
    const badge = window.page.locator(
      '.activitybar [role=tab]:has(a[aria-label^="Worktree Tasks"]) .badge-content',
    );
    await until(
      () => textsOf(badge),
      ([count]) => count === "4",
    );

    await window.runCommand("Enter Worktree");
    await window.quickPick.type("the");
    await window.quickPick.waitForItem(/^#9 .* blocked by #1$/);
    const offered = (await window.quickPick.items()).flatMap(
      (it) => /^#(9|1\d) /.exec(it)?.[1] ?? [],
    );
    assert.deepEqual(offered, ["11", "10", "9"]);
    await window.quickPick.cancel();

    // The range takes in the lines below #9 and #10.
    await tasks.click("#9 Email");
    await (await tasks.row("#11 Fix")).click({ position: { x: 70, y: 11 }, modifiers: ["Shift"] });
    await tasks.chooseFromMenu("#9 Email", "Delete Task…");
    await window.dialog.waitFor("Delete 3 tasks?");
  });

  it("open once on a double click, stay in sight when kept, and go with the trash", async () => {
    const main = makeRepository();
    for (const name of ["stays", "goes"]) await wtaskJson(main, "create", name);
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    const labels = async () => (await worktrees.rows()).slice(1).map((it) => it.split(" ")[0]);
    const shows = (...rows: string[]) => until(labels, (it) => isDeepStrictEqual(it, rows));
    await shows("Active", "stays", "goes");

    await wtaskJson(main, "keep", "stays");
    await wtaskJson(main, "remove", "goes");
    await shows("Kept", "stays", "Removed");
    await wtaskJson(main, "trash", "empty", "--yes");
    await shows("Kept", "stays");

    await worktrees.waitForRow(/^stays .*No uncommitted changes/);
    const row = await worktrees.row("stays");
    const opened = await window.newWindowAfter(() => row.dblclick({ position: { x: 70, y: 11 } }));
    await opened.waitForStatusBar("stays");
    assert.equal(window.editor.windows.length, 2);
  });
});
