// Each operation is cut short at a seeded sample of its steps. WTASK_CRASH=all tries every step,
// which takes half an hour or more; WTASK_CRASH_SEED picks another sample.
import assert from "node:assert/strict";
import type { Fault } from "./fault-preload";
import { recover } from "./recovery";
import { choose, everyStep, otherDiskFor, repeatable } from "./sampling";
import { SCENARIOS, type Scenario } from "./scenarios";
import { canStrike, strike } from "./strike";

const SAMPLES = { kill: 3, "full disk": 1, "read-only folder": 1 };

/** Steps at which the fault would do just what it does at the next one. */
const REDUNDANT: Partial<Record<Fault, RegExp>> = {
  kill: /^$/,
  "full disk": /needs no space|^torn/,
  "read-only folder": /^(spawn|torn)|\(elsewhere\)$/,
};

for (const [name, prepare] of Object.entries(SCENARIOS)) {
  describe(`${name}, cut short`, function () {
    this.timeout(everyStep ? 0 : 300_000);

    let steps: string[];
    let anew: () => Promise<Scenario>;

    before(async function () {
      const otherDisk = otherDiskFor(name);
      if (!canStrike("kill") || !otherDisk) this.skip();
      anew = await repeatable(() => prepare(otherDisk), [otherDisk]);
      const scenario = await anew();
      const undisturbed = await strike(scenario, scenario.args);
      assert.ok(undisturbed.succeeded, undisturbed.stderr);
      await scenario.check(await recover(scenario.main), true);
      ({ steps } = undisturbed);
    });

    it("fails no git command of the user's between two steps, nor suffers from one", async () => {
      const scenario = await anew();
      const { succeeded, stderr } = await strike(scenario, scenario.args, "user's git");
      assert.ok(succeeded, stderr);
      await scenario.check(await recover(scenario.main), true);
    });

    for (const [fault, samples] of Object.entries(SAMPLES) as [Fault, number][]) {
      it(`loses nothing to a ${fault}`, async function () {
        if (!canStrike(fault)) this.skip();
        const all = steps.flatMap((step, index) => (REDUNDANT[fault].test(step) ? [] : index + 1));
        const failures: string[] = [];
        for (const step of await choose(all, samples)) {
          const scenario = await anew();
          try {
            const { succeeded } = await strike(scenario, scenario.args, fault, step);
            await scenario.check(await recover(scenario.main), succeeded);
          } catch (error) {
            failures.push(`Step ${step}, ${steps[step - 1]}: ${error.message}`);
          }
        }
        if (everyStep) this.test.title += ` at any of ${all.length} steps`;
        assert.ok(failures.length === 0, failures.join("\n\n"));
      });
    }
  });
}
