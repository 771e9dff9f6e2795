// Each operation is cut short at a seeded sample of its steps. WTASK_CRASH=all tries every step,
// which takes half an hour or more; WTASK_CRASH_SEED picks another sample.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { temporaryFolder } from "../../support/sandbox";
import type { Fault } from "./fault-preload";
import { recover } from "./recovery";
import { SCENARIOS, type Scenario } from "./scenarios";
import { canStrike, strike } from "./strike";

const everyStep = process.env.WTASK_CRASH === "all";
const seed = Number(process.env.WTASK_CRASH_SEED ?? 1);
const SAMPLES: Record<Fault, number> = { kill: 3, "full disk": 1, "read-only folder": 1 };

/** Steps at which the fault would do just what it does at the next one. */
const REDUNDANT: Record<Fault, RegExp> = {
  kill: /^$/,
  "full disk": /needs no space|^torn/,
  "read-only folder": /^(spawn|torn)/,
};

const SECOND_DISK = "/dev/shm";
const hasSecondDisk =
  existsSync(SECOND_DISK) && statSync(SECOND_DISK).dev !== statSync(tmpdir()).dev;

for (const [name, prepare] of Object.entries(SCENARIOS)) {
  describe(`${name}, cut short`, function () {
    this.timeout(everyStep ? 0 : 300_000);
    let scenario: Scenario;
    let steps: string[];
    let reset: () => void;

    before(async function () {
      const acrossDisks = name.endsWith("across disks");
      if (!canStrike("kill") || (acrossDisks && !hasSecondDisk)) this.skip();
      const otherDisk = temporaryFolder(acrossDisks ? SECOND_DISK : tmpdir());
      scenario = await prepare(otherDisk);
      reset = remember([scenario.sandbox, otherDisk]);
      const undisturbed = await strike(scenario, scenario.args);
      assert.ok(undisturbed.succeeded, undisturbed.stderr);
      await scenario.check(await recover(scenario.main), true);
      ({ steps } = undisturbed);
    });

    for (const [fault, samples] of Object.entries(SAMPLES) as [Fault, number][]) {
      it(`loses nothing to a ${fault}`, async function () {
        if (!canStrike(fault)) this.skip();
        const all = steps.flatMap((step, index) => (REDUNDANT[fault].test(step) ? [] : index + 1));
        const sample = fc.shuffledSubarray(all, { minLength: samples, maxLength: samples });
        const chosen = everyStep ? all : fc.sample(sample, { seed, numRuns: 1 })[0];
        const failures: string[] = [];
        for (const step of chosen) {
          reset();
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

/** Returns a function that puts the folders back as they are now. Git's links fix their paths. */
function remember(folders: string[]) {
  const copies = temporaryFolder();
  folders.forEach((folder, index) => execFileSync("cp", ["-a", folder, join(copies, `${index}`)]));
  return () =>
    folders.forEach((folder, index) => {
      rmSync(folder, { recursive: true, force: true });
      execFileSync("cp", ["-a", join(copies, `${index}`), folder]);
    });
}
