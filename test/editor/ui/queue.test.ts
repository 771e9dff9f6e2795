import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { makeScenario, node } from "../../core/integration/scenario";
import { eventually, git, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("a queue in the editor", () => {
  it("lands in the order ticked and past a failure, reports it, and cleans up with branches", async () => {
    const { main, manager, committed } = await makeScenario({
      verify: [node("if (fs.existsSync('bad')) { console.log('test ' + 6 * 7); process.exit(1) }")],
    });
    const paths: Record<string, string> = {};
    for (const name of ["first", "bad", "last", "later"])
      paths[name] = await committed(name, { [name]: name });
    write(paths.bad, { half: "" });
    await manager.agents.report("bad", "running");
    const window = await openEditor(main, { size: { width: 1280, height: 900 } });
    const { worktrees, tasks } = await window.openViews();
    await worktrees.waitForRow(/^later/);

    await window.runCommand("Worktree Tasks: Merge into main");
    for (const name of ["last", "bad", "first"]) await window.quickPick.choose(`Do ${name}`);
    await window.quickPick.waitFor(/last → .*bad → .*first/);
    await window.quickPick.accept();
    await window.quickPick.choose("Squash");
    await window.dialog.waitFor('still at work in "bad"');
    await window.dialog.click("Leave It Out");
    const report = window.page.locator(".editor-instance .view-lines");
    await report.getByText("test 42").waitFor();
    await report.getByText("== bad ==").waitFor();
    await worktrees.waitForRow(/^bad .*not merged: verify failed/);
    assert.equal(git(main, "log", "-2", "--format=%s"), "first 1\nlast 1");
    await window.screenshot("queue-report");
    await window.notifications.click(
      "Merged: last, first. Not merged: bad.",
      "Complete and Remove",
    );
    await window.notifications.waitFor("Removed 2 worktrees");
    assert.deepEqual(Object.values(paths).map(existsSync), [false, true, false, true]);

    await tasks.expand("Completed");
    await tasks.waitForRow(/Do first.*merged into main/);
    git(main, "revert", "--no-edit", "HEAD");
    await tasks.waitForRow(/Do first.*no longer in main/);

    git(main, "merge", "wt/later");
    await window.runCommand("Clean Up Worktrees");
    await window.quickPick.waitFor("selected");
    await window.quickPick.choose("Also delete their merged branches");
    await window.screenshot("queue-clean-up");
    await window.quickPick.accept();
    await window.notifications.waitFor('Deleted the branch "wt/later"');
    assert.equal(git(main, "branch", "--list", "wt/later"), "");
    await window.notifications.click('Deleted the branch "wt/later"', "Undo");
    await eventually(() => git(main, "branch", "--list", "wt/later") === "+ wt/later");
  });
});
