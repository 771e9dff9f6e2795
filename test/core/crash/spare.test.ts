import assert from "node:assert/strict";
import { recover } from "./recovery";
import { choose } from "./sampling";
import { create } from "./scenarios";
import { canStrike, strike } from "./strike";

// A copy of a spare is not taken, so each attempt makes its own.
describe("a creation that takes a spare", function () {
  this.timeout(600_000);
  before(function () {
    if (!canStrike("kill")) this.skip();
  });

  it("survives the user's git worktree prune between any two steps", async () => {
    const scenario = await create({ spare: true });
    const { succeeded, stderr } = await strike(scenario, scenario.args, "user's git");
    assert.ok(succeeded, stderr);
    await scenario.check(await recover(scenario.main), true);
  });

  it("loses nothing to a kill while the spare moves in", async () => {
    const first = await create({ spare: true });
    const { steps } = await strike(first, first.args);
    const moves = steps.flatMap((step, at) =>
      /^rename.*\/fix(\/index)?$/.test(step) ? at + 1 : [],
    );
    assert.ok(moves.length > 0, "The spare was not taken.");
    for (const step of await choose(moves, 3)) {
      const scenario = await create({ spare: true });
      await strike(scenario, scenario.args, "kill", step);
      await scenario.check(await recover(scenario.main), false);
    }
  });
});
