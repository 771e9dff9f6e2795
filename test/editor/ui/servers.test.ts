import assert from "node:assert/strict";
import { makeRepository } from "../../support/sandbox";
import { APP_FILES, page, stopApps } from "../../support/servers";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import type { Window } from "../support/window";

async function enterAndEdit(window: Window, subject: string) {
  await window.runCommand("Enter Worktree");
  await window.quickPick.waitFor("Type what you want to do");
  await window.quickPick.type(subject);
  const own = await window.newWindowAfter(() => window.quickPick.accept("New task"));
  await own.waitForStatusBar(subject);
  await own.openFile("page.txt");
  await own.typeInFile(`, then ${subject}`);
  await own.save();
  return own;
}

/** The tab that the action opens, once it shows this text. */
async function tabAfter(window: Window, action: () => Promise<unknown>, text: string) {
  const [tab] = await Promise.all([window.editor.context.waitForEvent("page"), action()]);
  await tab.getByText(text).waitFor();
  return tab;
}

describe("two copies of one app", () => {
  let main: string;
  after(() => stopApps([main]));

  it("run side by side from Enter Worktree on, each with its own edit", async () => {
    const config = JSON.stringify({ serve: { web: "node app.js" } });
    main = makeRepository({ ...APP_FILES, ".wtask.json": config });
    await wtaskJson(main, "approve", "--yes");
    const window = await openEditor(main);
    await window.waitForStatusBar("0 worktrees");
    const red = await enterAndEdit(window, "Red");
    const blue = await enterAndEdit(window, "Blue");

    const redTab = await tabAfter(red, () => red.runCommand("Open App"), "first, then Red");
    const { worktrees } = await window.openViews();
    await tabAfter(window, () => worktrees.clickInline("blue", "Open App"), "first, then Blue");
    // The test's window is a remote one, so the address goes through its server.
    assert.equal(new URL(redTab.url()).origin, new URL(window.page.url()).origin);

    await Promise.all([red.close(), blue.close()]);
    const [{ url }] = (await wtaskJson(main, "status", "red")).servers;
    await worktrees.waitForRow(new RegExp(`^red .*${new URL(url).host}`));
    assert.equal(await page(url), "first, then Red");

    await worktrees.chooseFromMenu("red", "Show Server Output");
    await window.waitForTerminal("web | Local: http://localhost");
    await window.screenshot("servers");
    await worktrees.chooseFromMenu("red", "Stop Servers");
    await worktrees.waitForNoRow(new URL(url).host);
    await assert.rejects(page(url));
    await worktrees.waitForRow(/^blue .*127\.0\.0\.1/);
  });
});
