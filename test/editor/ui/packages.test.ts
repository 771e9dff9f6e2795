import assert from "node:assert/strict";
import { makeBehind } from "../../core/setup/following";
import { offline } from "../../support/packages";
import { git, read, withEnvironment } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("packages in the editor", () => {
  it("are shown as outdated after the user's own merge, and one click installs them", async () => {
    const setup = ["npm ci --offline --no-audit", "echo x>> db.log"];
    const { main, path, has } = await withEnvironment(offline(), () => makeBehind(setup));
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.waitForRow(/fix/);
    git(path, "merge", "main");
    await worktrees.waitForRow(/fix.*packages outdated/);
    await window.screenshot("packages-outdated");
    await worktrees.clickInline(/fix/, "Install Packages");
    await window.waitForTerminal("Setup is done.");
    await worktrees.waitForNoRow(/packages outdated/);
    assert.deepEqual([has("two"), read(path, "db.log").trim()], [true, "x"]);
  });
});
