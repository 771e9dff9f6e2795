import assert from "node:assert/strict";
import { commit, git, installHook, read, rejectsWith, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

describe("update from target", () => {
  for (const rebase of [false, true]) {
    it(`leaves the conflicts of a ${rebase ? "rebase" : "merge"} in the worktree, and then it lands`, async () => {
      const { main, integration, committed } = await makeScenario();
      const one = await committed("one", { "a.txt": lines({ 2: "one" }) });
      assert.equal((await integration.updateFromTarget("one", { rebase })).outcome, "up_to_date");
      commit(main, { "a.txt": lines({ 2: "main" }) });
      const { outcome, files } = await integration.updateFromTarget("one", { rebase });
      assert.deepEqual([outcome, files], ["conflicts", ["a.txt"]]);
      await rejectsWith(integration.integrate(["one"], { commit: "Markers" }), "operation_paused");

      commit(one, { "a.txt": lines({ 2: "both" }) });
      if (rebase) git(one, "rebase", "--continue");
      assert.ifError(
        (await integration.integrate(["one"], { strategy: rebase ? "rebase" : "merge" })).error,
      );
      assert.equal(read(main, "a.txt"), lines({ 2: "both" }));
    });
  }

  it("asks about uncommitted work, and overwrites no ignored file", async () => {
    const { main, integration, edited } = await makeScenario();
    const one = await edited("one", { "b.txt": "b" });
    commit(main, { "later.txt": "l" });
    await rejectsWith(integration.updateFromTarget("one"), "uncommitted_work");
    assert.equal(
      (await integration.updateFromTarget("one", { commit: "Work" })).outcome,
      "updated",
    );
    commit(main, { ".gitignore": "", ".env": "main" });
    write(one, { ".env": "mine" });
    await rejectsWith(integration.updateFromTarget("one"), "files_in_the_way", /\.env/);
    assert.equal(read(one, ".env"), "mine");
  });

  it("names a hook that refuses to commit the work first", async () => {
    const { main, integration, edited } = await makeScenario();
    await edited("one", { "b.txt": "b" });
    commit(main, { "later.txt": "l" });
    installHook(main, "pre-commit", "echo 'b.txt: no semicolon'; exit 1");
    await rejectsWith(
      integration.updateFromTarget("one", { commit: "Work" }),
      "hook_failed",
      /pre-commit hook[^]*no semicolon/,
    );
  });

  it("names the work that cannot be left out, and updates around the rest", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "b.txt": "b" });
    commit(main, { "a.txt": lines({ 2: "main" }) });
    const update = (rebase = false) =>
      integration.updateFromTarget("one", { leaveUncommitted: true, rebase });
    const stopsAt = (file: string, rebase = false) =>
      rejectsWith(update(rebase), "uncommitted_work", new RegExp(`are uncommitted:\n${file}$`));

    write(one, { "a.txt": lines({ 17: "mine" }), "b.txt": "edited" });
    await stopsAt("a.txt");
    git(one, "checkout", "a.txt");
    await stopsAt("b.txt", true);
    git(one, "add", "b.txt");
    await stopsAt("b.txt");
    git(one, "reset");
    assert.equal((await update()).outcome, "updated");
    assert.equal(read(one, "b.txt"), "edited");
  });
});
