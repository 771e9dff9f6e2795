import assert from "node:assert/strict";
import { makeProject } from "../../support/manager";
import { commit, git, read, rejectsWith, temporaryFolder } from "../../support/sandbox";
import { withEnvironment, write } from "../../support/sandbox";

describe("a team's file that was never approved", () => {
  it("empties none of the user's keys until that is approved", async () => {
    const emptied = { setup: [], teardown: [], verify: [] };
    const own = { setup: ["node -v"], teardown: ["node -v"], verify: ["exit 1"] };
    const { main, manager } = await makeProject({ ".wtask.json": JSON.stringify(emptied) });
    const { setup, worktrees, integration } = manager;
    assert.equal(setup.pendingApproval(), null);
    const XDG_CONFIG_HOME = temporaryFolder();
    write(XDG_CONFIG_HOME, { "wtask/config.json": JSON.stringify(own) });
    await withEnvironment({ XDG_CONFIG_HOME }, async () => {
      await worktrees.create({ name: "a" });
      await rejectsWith(integration.verify("a"), "verify_failed");
      assert.deepEqual(setup.pendingApproval().settings, emptied);
      await setup.approve(setup.pendingApproval());
      assert.deepEqual([setup.readConfig().verify, setup.pendingApproval()], [[], null]);
      commit(main, { ".wtask.json": "{}" });
      assert.deepEqual([setup.readConfig().verify, setup.pendingApproval()], [own.verify, null]);
    });
  });

  it("holds back commands and agents that would lack a worktree's own variables", async () => {
    const { main, manager } = await makeProject({
      ".wtask.json": JSON.stringify({ env: { DB: "${name}", COLOR: "1" } }),
      "save.js": "require('fs').writeFileSync('seen', process.env.DB)",
    });
    const { setup, worktrees, agents, workflows } = manager;
    const command = ["node", "save.js"];
    await setup.updatePrivateConfig({ agents: { saver: command } });
    const { path } = await worktrees.create({ name: "a" });
    await rejectsWith(agents.runCommand("a", { command }), "approval_needed", /DB/);
    await rejectsWith(agents.startAgent("a", "saver"), "approval_needed");
    await rejectsWith(workflows.isolate({ command }), "approval_needed");
    assert.equal(git(main, "worktree", "list").split("\n").length, 2);

    await setup.updatePrivateConfig({ env: { DB: "mine" } });
    await agents.runCommand("a", { command });
    assert.equal(read(path, "seen"), "mine");
  });
});
