import assert from "node:assert/strict";
import { commit, git, read, rejectsWith } from "../../support/sandbox";
import { lines } from "../integration/scenario";
import { makeBlockers } from "./support";

describe("a task on two merged blockers", () => {
  for (const strategy of ["merge", "squash", "rebase", "cherry-pick"] as const) {
    it(`waits for both, and then lands its own work by ${strategy}`, async () => {
      const { done, integration, main } = await makeBlockers();
      await done("one", { "a.txt": lines({ 1: "one" }) });
      await done("two", { "a.txt": lines({ 18: "two" }) });
      const result = lines({ 1: "one, and top", 18: "two" });
      await done("top", { "a.txt": result }, [1, 2]);
      await integration.integrate(["one"], { strategy });
      await rejectsWith(integration.integrate(["top"], { strategy }), "parent_not_landed", /two/);
      await integration.integrate(["top", "two"], { strategy });
      assert.equal(read(main, "a.txt"), result);
    });
  }

  it("is left as it was if they conflict only after it was made", async () => {
    const { start, manager, integration, warnings } = await makeBlockers();
    const [one, two, top] = [await start("one"), await start("two"), await start("top", [1, 2])];
    for (const { path, name, task_id } of [one, two]) {
      commit(path, { "a.txt": lines({ 1: name }) });
      await manager.tasks.complete(task_id);
    }
    const whichAndWhere = /"two" below it conflicts with one in:\s+a\.txt/;
    await manager.tasks.claim(3, "ann");
    assert.match(warnings.join(), whichAndWhere);
    await assert.rejects(integration.updateFromTarget("top"), whichAndWhere);
    assert.deepEqual(
      [git(top.path, "rev-parse", "HEAD"), git(top.path, "status", "-s")],
      [top.head, ""],
    );
  });
});
