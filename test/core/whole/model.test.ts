import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { makeProject } from "../../support/manager";
import { commit, git } from "../../support/sandbox";
import { OUR_STEPS, restore } from "./model/our-steps";
import { USER_STEPS } from "./model/user-steps";
import { SETTINGS, World } from "./model/world";

// For a longer search: WTASK_MODEL_RUNS=500, and WTASK_MODEL_SEED for other sequences.
const numRuns = Number(process.env.WTASK_MODEL_RUNS ?? 12);
const seed = Number(process.env.WTASK_MODEL_SEED ?? 1);

const STEPS = { ...USER_STEPS, ...OUR_STEPS };
const FREQUENT = [
  "create",
  "discard",
  "remove",
  "restore",
  "compact",
  "commit",
  "squashTwice",
  "landAndRevert",
];
const step = fc.tuple(
  fc.noBias(fc.constantFrom(...Object.keys(STEPS), ...FREQUENT, ...FREQUENT)),
  fc.noBias(fc.nat(9999)),
);

class NothingToPick extends Error {}

describe("random sequences of our operations, users' edits and git commands", () => {
  it("keep git, the disk and the ledger in agreement, and lose no byte", async function () {
    this.timeout(numRuns * 60_000);
    const sequences = fc.array(step, { maxLength: 50, size: "max" });
    await fc.assert(fc.asyncProperty(sequences, play), { seed, numRuns });
  });

  const STORIES = {
    "edits among the packages": "setUp patchPackage addToPackages discard compact restore",
    "a second squash and a revert": "squashTwice landAndRevert clean integrate clean",
    "a main checkout on another branch": "commitBroken switchMain integrate takeBack integrate",
  };
  for (const [story, names] of Object.entries(STORIES)) {
    it(`include ${story}`, () => play(names.split(" ").map((name) => [name, 0])));
  }
});

async function play(steps: [string, number][]) {
  const { main, manager, warnings } = await makeProject({ "src/a.txt": "a", "src/b.txt": "b" });
  git(main, "branch", "side");
  commit(main, { ".wtask.json": JSON.stringify(SETTINGS) });
  await manager.setup.approve(manager.setup.pendingApproval());
  const world = new World(main, manager);
  for (const [name, dice] of [["create", 3] as const, ...steps]) {
    try {
      await STEPS[name](world, picker(dice));
    } catch (error) {
      if (error instanceof NothingToPick) continue;
      throw error;
    }
    await world.check();
  }

  // Whatever is still in the trash comes back whole, even after git has dropped all that it may.
  USER_STEPS.collectGarbage(world, picker(0));
  for (const tree of world.trash) await restore(world, tree, world.unique("last"));
  await world.check();
  git(main, "fsck", "--no-reflogs");
  assert.deepEqual(
    warnings.filter((it) => !/The approved value is used|was made earlier/.test(it)),
    [],
  );
  rmSync(dirname(main), { recursive: true, maxRetries: 5 });
}

/** Spends the digits of one number on a step's choices. */
function picker(dice: number) {
  return <T>(candidates: readonly T[]) => {
    if (candidates.length === 0) throw new NothingToPick();
    const chosen = candidates[dice % candidates.length];
    dice = Math.floor(dice / candidates.length);
    return chosen;
  };
}
