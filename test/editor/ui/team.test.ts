import assert from "node:assert/strict";
import { addDemoTasks, makeBookshop, SCRIPTED_AGENT } from "../../../scripts/demo-repository";
import { openManager } from "../../support/manager";
import { eventually, git, read, temporaryFolder } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";
import { ReviewComments } from "./review-comments";

describe("a team of agents", () => {
  it("takes six dependent tasks to main, with a failing verify and a review comment on the way", async () => {
    const main = makeBookshop(temporaryFolder(), 0);
    addDemoTasks(main);
    const { manager } = await openManager(main);
    const before = git(main, "rev-parse", "main");
    const window = await openEditor(main);
    const { worktrees, tasks } = await window.openViews();
    await window.resizeSideBar(460);
    await tasks.waitForRow("#6 Check out blocked by #5");

    await tasks.clickButton("Work Through Tasks…");
    // Which agent is asked only where others are installed too.
    if (manager.agents.available().length > 1) await window.quickPick.choose(SCRIPTED_AGENT);
    await window.quickPick.waitFor(`${SCRIPTED_AGENT} will work through 6 tasks`);
    await window.quickPick.choose("Keep for Review");
    await window.dialog.waitFor("with your rights");
    await window.dialog.click("Start");
    for (const id of [1, 2, 3, 4, 5, 6])
      await eventually(() => manager.tasks.get(id).status === "completed");
    await window.notifications.waitFor("6 of 6 tasks completed.");
    await window.screenshot("team-done");
    const failures = manager
      .events({ limit: 1000 })
      .events.filter(({ event }) => event === "worktree.verify.failed");
    assert.deepEqual(
      failures.map(({ task_id }) => task_id),
      [2],
    );
    assert.match(manager.tasks.get(2).summary, /not a model: mended the prepared mistake/);
    assert.equal(git(main, "rev-parse", "main"), before);

    const { path } = await manager.worktrees.get("check-out");
    await worktrees.chooseFromMenu("check-out", "Review Changes");
    const comments = new ReviewComments(window);
    await comments.write("items.length", "Name this check.");
    await comments.send();
    await eventually(async () => {
      const { last_turn, used_by } = await manager.worktrees.get(path);
      return last_turn.summary.includes("copied your message") && used_by.length === 0;
    });
    await worktrees.waitForRow(/^check-out ●1/);

    await worktrees.chooseFromMenu("check-out", "Merge into main…");
    await window.quickPick.choose("Squash");
    await window.dialog.waitFor(/in this order: .*write-a-receipt, email-a-receipt, check-out$/);
    await window.dialog.click("Merge All");
    await window.dialog.waitFor(/Commit the uncommitted work in "check-out"/);
    await window.dialog.click("Commit All");
    for (const id of [1, 2, 3, 4, 5, 6]) await eventually(() => manager.tasks.get(id).integration);
    await window.notifications.waitFor(/"check-out" is verified and in main/);

    assert.equal(git(main, "rev-list", "--count", `${before}..main`), "6");
    assert.match(read(main, "src/shipping.js"), /cents >= 2500/);
    assert.match(
      read(main, "src/checkout.js"),
      /src\/checkout\.js:4[^]*items\.length[^]*Name this check\./,
    );
    assert.equal(git(main, "status", "--porcelain"), "");
  });
});
