import assert from "node:assert/strict";
import { makeRepository } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

describe("a task's notes", () => {
  it("are added from its row, and shown as plain text that follows new ones", async () => {
    const main = makeRepository();
    await wtaskJson(main, "task", "add", "Fix login");
    const window = await openEditor(main);
    const { tasks } = await window.openViews();
    await tasks.waitForRow("#1 Fix login");
    await tasks.chooseFromMenu("#1 Fix login", "Add Note…");
    await window.quickPick.waitFor(/Add a note to #1/);
    await window.quickPick.type("Try OAuth");
    await window.quickPick.accept();
    await tasks.waitForRow("#1 Fix login 1 note");
    assert.equal((await wtaskJson(main, "task", "show", "1")).notes[0].text, "Try OAuth");

    await tasks.chooseFromMenu("#1 Fix login", "Show Notes");
    const lines = window.page.locator(".editor-instance .view-lines");
    await lines.getByText(/Try\sOAuth/).waitFor();
    await wtaskJson(main, "task", "note", "1", "**Done**", "--author", "claude");
    await lines.getByText("**Done**").waitFor();
    await tasks.waitForRow("#1 Fix login 2 notes");
  });
});
