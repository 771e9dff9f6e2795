import assert from "node:assert/strict";
import { recordingAgent } from "../../core/agents/recording-agent";
import { configure } from "../../core/agents/support";
import { makeRepository, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";
import { ReviewComments } from "./review-comments";

describe("steering", () => {
  it("keeps a review comment over a reload, and sends it and a failed verification", async () => {
    const main = makeRepository({ "sum.js": "// Adds\n" });
    const bot = recordingAgent();
    configure(main, { agents: bot.agents, verify: ["echo expected 3 && exit 1"] });
    const { path } = await wtaskJson(main, "create", "fix");
    write(path, { "sum.js": "// Adds\nminus(a,b)\n" });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    const comments = new ReviewComments(window);

    await worktrees.clickInline("fix ●1", "Review Changes");
    await comments.write("minus(a,b)", "Use **plus** here");
    await worktrees.waitForRow("1 comment to send");
    assert.ok(
      !(await window.page.locator(".multiDiffEditor .header").first().innerText()).includes(
        ".worktrees",
      ),
    );
    await window.screenshot("steering-comment");

    await window.reload();
    await window.openViews();
    await worktrees.clickInline("1 comment to send", "Review Changes");
    await comments.waitFor("Use **plus** here");
    await comments.send();
    assert.match(await bot.turn(1), /sum\.js:2\n```\nminus\(a,b\)\n```\nUse \*\*plus\*\* here$/);
    await worktrees.waitForRow("bot finished");

    await worktrees.chooseFromMenu("bot finished", "Verify");
    await window.notifications.click("exit code 1", "Send to Agent");
    assert.match(await bot.turn(2), /Verification failed[^]*```\nexpected 3/);
  });
});
