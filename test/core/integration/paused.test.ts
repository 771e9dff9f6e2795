import assert from "node:assert/strict";
import { closeClients, connect } from "../../mcp/client";
import { commit, eventually, git, rejectsWith, write } from "../../support/sandbox";
import { wtask } from "../../support/wtask";
import { lines, makeScenario } from "./scenario";

async function conflicting() {
  const scenario = await makeScenario();
  const one = await scenario.committed("one", { "a.txt": lines({ 2: "one" }) });
  commit(scenario.main, { "a.txt": lines({ 2: "main" }) });
  return { ...scenario, one };
}

const unresolved = { a: "one", b: "one", target: false, files: ["a.txt"], unresolved: true };

describe("an unfinished git command", () => {
  afterEach(closeClients);

  for (const command of ["merge", "rebase", "cherry-pick", "revert"]) {
    it(`is named, with the conflicts of its ${command}`, async () => {
      const { manager, integration, one } = await conflicting();
      assert.throws(() => git(one, command, "main"));
      const [shown] = await manager.worktrees.states([await manager.worktrees.get("one")]);
      assert.deepEqual([shown.paused, shown.unresolved], [command, 1]);
      assert.deepEqual((await integration.conflicts()).conflicts[0], unresolved);
      await rejectsWith(integration.updateFromTarget("one"), "operation_paused");
      git(one, command, "--abort");
      assert.equal((await manager.worktrees.get("one")).paused, null);
    });
  }

  it("shows on the command line and over MCP until it is finished", async () => {
    const { main, integration, one } = await conflicting();
    await integration.updateFromTarget("one");
    const said = async (...args: string[]) => (await wtask(main, ...args)).stdout;
    assert.match(await said("list", "--status"), /one +active, merge unfinished .*1 in conflict/);
    assert.match(await said("conflicts"), /one +\(unresolved\) +a\.txt/);
    const { call } = await connect(main);
    assert.equal((await call("worktree_list")).worktrees[1].paused, "merge");
    assert.equal((await call("worktree_status", { name: "one" })).unresolved, 1);

    git(one, "checkout", "--ours", "a.txt");
    git(one, "add", "a.txt");
    assert.match(await said("status", "one"), /merge unfinished/);
  });

  it("is not needed for conflicts to count, in the main checkout too", async () => {
    const { main, integration } = await makeScenario();
    write(main, { "a.txt": lines({ 2: "stashed" }) });
    git(main, "stash");
    commit(main, { "a.txt": lines({ 2: "main" }) });
    assert.throws(() => git(main, "stash", "pop"));
    assert.deepEqual((await integration.conflicts()).conflicts, [
      { ...unresolved, a: "app", b: "app" },
    ]);
  });

  it("is followed even when no file and no branch changes", async () => {
    const { manager, one } = await conflicting();
    const follower = manager.watching.follow({ onChange: () => undefined });
    const shows = (paused: string | null) =>
      eventually(() => {
        const row = follower.rows()[1];
        return row?.divergence && row.worktree.paused === paused;
      }, 10_000);
    try {
      await shows(null);
      git(one, "merge", "--strategy=ours", "--no-commit", "main");
      await shows("merge");
      git(one, "merge", "--quit");
      await shows(null);
    } finally {
      follower.dispose();
    }
  });
});
