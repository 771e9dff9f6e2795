import assert from "node:assert/strict";
import { lines, makeScenario } from "../../core/integration/scenario";
import { cloneRepository, commit, git, makeRepository, read } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("a target that colleagues push to", () => {
  it("updates all and undoes it, replaces rebased commits, and merges the upstream first", async () => {
    const remote = cloneRepository(makeRepository({ "a.txt": lines() }), "--bare");
    const other = cloneRepository(remote);
    const { main, integration, committed } = await makeScenario({}, cloneRepository(remote));
    await committed("one", { "a.txt": lines({ 2: "by one" }) });
    const two = await committed("two", { "b.txt": "by two\n" });
    await integration.push("two");
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.waitForRow(/^two .*↑1/);
    commit(other, { "a.txt": lines({ 2: "by a colleague" }) });
    git(other, "push");
    git(main, "fetch");
    await worktrees.waitForRow(/^two .*↓1/);

    await window.runCommand("Worktree Tasks: Update All");
    await window.notifications.waitFor("Updated two.");
    await window.page.locator(".view-lines").getByText("was left as it is").first().waitFor();
    await window.screenshot("update-all");
    await window.notifications.click("Updated two.", "Undo");
    await window.notifications.waitFor("Undid the update of two.");
    assert.equal(read(two, "a.txt"), lines());

    await integration.updateFromTarget("two", { rebase: true });
    await worktrees.chooseFromMenu("two", "Push and Open Pull Request");
    await window.dialog.click("Replace");
    await window.notifications.waitFor("Pushed wt/two to origin");

    commit(main, { "c.txt": "local\n" });
    await worktrees.chooseFromMenu("two", "Merge into main…");
    await window.quickPick.choose("Squash");
    await window.dialog.click("Merge origin/main First");
    await window.notifications.waitFor('"two" is in main');
    git(main, "push");
  });
});
