import assert from "node:assert/strict";
import { configure, node } from "../../core/agents/support";
import { makeRepository } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

/** Answers each line with how many it has had. */
const COUNTER = `
  let count = 0;
  console.log("Ready");
  process.stdin.on("data", () => console.log("Answer " + ++count));
`;

describe("an agent in a terminal", () => {
  it("comes back after each reload, and Start Agent… leads to it", async () => {
    const main = makeRepository();
    configure(main, { agents: { counter: node(COUNTER) } });
    await wtaskJson(main, "create", "fix");
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.chooseFromMenu("fix", "Start Agent…");
    await window.waitForTerminal("Ready");
    await worktrees.waitForRow(/^fix.*counter open/);
    await window.typeInTerminal("one");
    await window.waitForTerminal("Answer 1");
    const { agent } = await wtaskJson(main, "status", "fix");

    for (const count of [2, 3]) {
      await window.reload();
      await window.waitForTerminal(`Answer ${count - 1}`);
      await worktrees.waitForRow(/^fix.*counter open/);
      await worktrees.chooseFromMenu("fix", "Start Agent…");
      await window.typeInTerminal("more");
      await window.waitForTerminal(`Answer ${count}`);
    }
    await window.screenshot("agent-reloaded");
    assert.deepEqual((await wtaskJson(main, "status", "fix")).agent, agent);
  });
});
