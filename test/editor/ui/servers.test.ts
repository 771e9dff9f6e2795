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

/** Checks that the action opens the worktree's forwarded port, and what its app shows. */
async function opensApp(
  window: Window,
  action: () => Promise<unknown>,
  path: string,
  text: string,
) {
  const [tab] = await Promise.all([window.editor.context.waitForEvent("page"), action()]);
  const [{ url }] = (await wtaskJson(path, "status")).servers;
  // The window is a remote one. Its server's proxy is off in tests, so the page is loaded directly.
  await tab.waitForURL(`http://${window.editor.server.host}/proxy/${new URL(url).port}/`);
  await tab.goto(url);
  await tab.getByText(text).waitFor();
  return url as string;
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

    const url = await opensApp(red, () => red.runCommand("Open App"), red.path, "first, then Red");
    const { worktrees } = await window.openViews();
    const click = () => worktrees.clickInline("blue", "Open App");
    await opensApp(window, click, blue.path, "first, then Blue");

    await Promise.all([red.close(), blue.close()]);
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
