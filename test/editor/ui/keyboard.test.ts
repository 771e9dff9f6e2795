import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { makeScenario } from "../../core/integration/scenario";
import { eventually } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";
import { until, untilOneMatches, type Text } from "../support/waiting";
import type { Window } from "../support/window";

/** What a screen reader says of the focused thing: a list's current row, else the element itself. */
function spoken(window: Window): Promise<string> {
  return window.page.evaluate(`(() => {
    const focused = document.activeElement;
    const row = document.getElementById(focused.getAttribute("aria-activedescendant"));
    const element = row ?? focused;
    return element.getAttribute("aria-label") ?? element.textContent;
  })()`);
}

function hear(window: Window, text: Text) {
  return untilOneMatches(async () => [await spoken(window)], text, "the focus on something");
}

async function pressUntil(window: Window, key: string, wanted: RegExp) {
  const step = async () => {
    if (!wanted.test(await spoken(window))) await window.press(key);
    return spoken(window);
  };
  return until(step, (label) => wanted.test(label), `the focus reach ${wanted}`);
}

async function focusView(window: Window, view: string) {
  await window.press("F1");
  await window.page.keyboard.type(`Focus on ${view} View`);
  await window.quickPick.accept(`Focus on ${view} View`);
  await window.quickPick.widget.waitFor({ state: "hidden" });
  await window.tree(view).waitForRow(/./);
}

async function focusRow(window: Window, view: string, row: RegExp) {
  await focusView(window, view);
  await window.press("Home");
  return pressUntil(window, "ArrowDown", row);
}

const selectKey = "ControlOrMeta+Shift+Enter";
const deleteKey = process.platform === "darwin" ? "Meta+Backspace" : "Delete";

describe("without a mouse", () => {
  it("reads, renames, removes and restores the focused worktree, not the selected one", async () => {
    const { main, manager, edited } = await makeScenario();
    const draft = await edited("draft", { "notes.md": "my notes" });
    const other = await edited("other");
    const window = await openEditor(main);
    await window.waitForStatusBar("2 worktrees");

    await focusRow(window, "Worktrees", /^#2 Do other/);
    await window.press(selectKey);
    await pressUntil(window, "ArrowUp", /^#1 Do draft/);
    await hear(window, /^#1 Do draft, .*1 changed file, Worktree: draft, wt\/draft, from main/);
    await window.press("F2");
    await window.quickPick.waitFor('New name for "draft"');
    await window.page.keyboard.type("sketch\n");
    await window.tree("Worktrees").waitForRow(/^sketch ●1/);
    assert.ok(!existsSync(draft));

    await focusRow(window, "Worktrees", /Worktree: sketch/);
    await window.press(deleteKey);
    await window.dialog.waitFor('"sketch" has work that exists only there');
    await pressUntil(window, "Tab", /^Remove Anyway/);
    await window.press("Enter");
    await window.notifications.waitFor('Removed "sketch"');
    assert.ok(existsSync(other));

    // VS Code's key for a notification's main button.
    await window.press("ControlOrMeta+Shift+A");
    await window.notifications.waitFor('Restored "sketch"');
    assert.equal((await manager.worktrees.get("sketch")).status, "active");
  });

  it("acts on all selected rows, but on the focused one where a command takes one", async () => {
    const { main, manager, edited } = await makeScenario();
    await edited("one");
    await edited("two");
    const window = await openEditor(main);
    await window.waitForStatusBar("2 worktrees");

    await focusRow(window, "Worktrees", /^#1 Do one/);
    await window.press(selectKey);
    await window.press("Shift+ArrowDown");
    await window.press("F2");
    await window.quickPick.waitFor('New name for "two"');
    await window.quickPick.cancel();
    await hear(window, /^#2 Do two/);
    await window.press(deleteKey);
    await window.notifications.waitFor("Removed 2 worktrees");
    assert.deepEqual(
      manager.tasks.list().map(({ worktree }) => worktree),
      [null, null],
    );
  });

  it("edits, deletes and completes tasks, and reaches a quick pick's buttons", async () => {
    const { main, manager } = await makeScenario();
    await manager.tasks.add({ subject: "Typo" });
    await manager.tasks.add({ subject: "Obsolete" });
    const window = await openEditor(main);
    await window.waitForStatusBar("0 worktrees");

    await focusRow(window, "Tasks", /^#1 Typo · Pending/);
    await window.press("F2");
    await window.quickPick.waitFor("What do you want to do?");
    await window.page.keyboard.type("Fix login\n");
    await hear(window, /^#1 Fix login/);

    await pressUntil(window, "ArrowDown", /^#2 Obsolete/);
    await window.press(deleteKey);
    await window.dialog.waitFor(/Delete this task\?.*#2 Obsolete/);
    await window.press("Enter");
    await window.tree("Tasks").waitForNoRow("Obsolete");

    await window.press("ControlOrMeta+K");
    await window.press("T");
    await window.quickPick.waitForItem("#1 Fix login");
    await pressUntil(window, "Tab", /^Start from Somewhere Else/);
    await pressUntil(window, "ArrowRight", /^Create Without Opening/);
    await window.press("Enter");
    await window.waitForStatusBar("1 worktree");

    await focusRow(window, "Tasks", /^#1 Fix login.*Worktree: fix-login/);
    await window.press("Shift+F10");
    await pressUntil(window, "ArrowDown", /^Complete Task/);
    await window.press("Enter");
    await eventually(() => manager.tasks.get(1).status === "completed");
  });
});

describe("for a screen reader", () => {
  it("names every row and button, and says the state in words", async () => {
    const { committed, edited } = await makeScenario();
    const name = "a-name-so-long-that-it-would-hide-the-state-2";
    const path = await committed(name, { "b.txt": "b\n" });
    await edited("dirty", { "c.txt": "c\n" });
    const window = await openEditor(path);
    const { worktrees } = await window.openViews();
    await worktrees.waitForRow(`${name} ↑1`);
    await worktrees.expand("dirty");
    await worktrees.waitForRow("c.txt");

    const ours = ".part.sidebar :is([role=treeitem], a.action-label), [id$='worktreeTasks.status']";
    const labels = await window.page
      .locator(ours)
      .evaluateAll((all) => all.map((element) => element.getAttribute("aria-label") ?? ""));
    assert.deepEqual(
      labels.filter((label) => !/\p{L}/u.test(label) || /[●↑↓]|\$\(/.test(label)),
      [],
    );
    // Its row and the status bar.
    const own = labels.filter((label) => label.includes(`, Worktree: ${name}, `));
    assert.equal(own.length, 2, labels.join("\n"));
    for (const label of own) assert.match(label, /No uncommitted changes, 1 ahead of main/);
    assert.ok(labels.some((label) => /^#2 Do dirty, .*1 changed file/.test(label)));
  });
});
