import assert from "node:assert/strict";
import { commit, eventually, git, rejectsWith, write } from "../../support/sandbox";
import { makeScenario, node } from "./scenario";

const noBugFile = node(
  "console.log('checking ' + process.env.WTASK_NAME); process.exit(+fs.existsSync('bug'))",
);

describe("verify", () => {
  it("holds for the exact content, committed or not, and for the same commands", async () => {
    const { manager, integration, edited, configure } = await makeScenario({ verify: [noBugFile] });
    const one = await edited("one", { "new.txt": "1" });
    const state = async () => (await manager.worktrees.status("one")).verified;
    assert.equal(await state(), "none");
    assert.deepEqual(await integration.verify("one"), { name: "one", state: "passed" });
    commit(one, { ".env": "ignored" });
    assert.equal(await state(), "passed");
    write(one, { "new.txt": "2" });
    assert.equal(await state(), "stale");
    git(one, "checkout", "new.txt");
    assert.equal(await state(), "passed");
    configure({ verify: [noBugFile, "exit 0"] });
    assert.equal(await state(), "stale");
  });

  it("records a failure, and gives its output", async () => {
    const { manager, integration, edited } = await makeScenario({ verify: [noBugFile] });
    await edited("one", { bug: "" });
    const error = await integration.verify("one").catch((thrown) => thrown);
    assert.deepEqual([error.code, error.details.output.trim()], ["verify_failed", "checking one"]);
    const worktree = await manager.worktrees.status("one");
    assert.equal(worktree.verified, "failed");
    assert.deepEqual(worktree.used_by, []);
  });

  for (const [ending, script] of Object.entries({
    dies: "",
    "ends in good order": "process.on('SIGTERM', () => process.exit(0));",
  })) {
    it(`records nothing when it is stopped, and its command ${ending}`, async () => {
      const waits = node(`${script} console.log('started'); setInterval(() => {}, 1e3)`);
      const { manager, integration, edited } = await makeScenario({
        verify: [process.platform === "win32" ? waits : `exec ${waits}`],
      });
      await edited("one");
      let output = "";
      const verifying = integration.verify("one", { onOutput: (text) => (output += text) });
      const stopping = eventually(() => output).then(() => manager.agents.stop("one"));
      await Promise.all([rejectsWith(verifying, "cancelled", /stopped/), stopping]);
      assert.equal((await manager.worktrees.get("one")).verification, null);
    });
  }

  it("does not vouch for files that changed while it ran", async () => {
    const { integration, edited } = await makeScenario({
      verify: [node("fs.writeFileSync('a.txt', 'edit')")],
    });
    await edited("one");
    assert.equal((await integration.verify("one")).state, "stale");
  });

  it("takes commands that await approval neither as passed nor as absent", async () => {
    const { main, manager, integration, committed } = await makeScenario();
    await committed("one", { "b.txt": "b" });
    assert.equal((await integration.verify("one")).state, "none");
    const before = commit(main, { ".wtask.json": JSON.stringify({ verify: ["exit 0"] }) });
    await rejectsWith(integration.verify("one"), "approval_needed");
    await rejectsWith(integration.integrate(["one"]), "approval_needed");
    assert.equal(git(main, "rev-parse", "main"), before);
    await manager.setup.approve(manager.setup.pendingApproval());
    assert.equal((await integration.integrate(["one"])).integrations[0].verified, true);
  });
});
