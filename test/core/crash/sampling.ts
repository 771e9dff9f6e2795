import { execFileSync } from "node:child_process";
import { existsSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { temporaryFolder } from "../../support/sandbox";
import type { Scenario } from "./scenarios";

export const everyStep = process.env.WTASK_CRASH === "all";
const seed = Number(process.env.WTASK_CRASH_SEED ?? 1);

export async function choose<T>(all: T[], samples: number) {
  if (everyStep || all.length <= samples) return all;
  const sample = fc.shuffledSubarray(all, { minLength: samples, maxLength: samples });
  return (await fc.sample(sample, { seed, numRuns: 1 }))[0];
}

const SECOND_DISK = "/dev/shm";

/** The folder that a scenario takes as its other disk. Null if it needs one and there is none. */
export function otherDiskFor(scenario: string) {
  if (!scenario.endsWith("across disks")) return temporaryFolder();
  const isThere = existsSync(SECOND_DISK) && statSync(SECOND_DISK).dev !== statSync(tmpdir()).dev;
  return isThere ? temporaryFolder(SECOND_DISK) : null;
}

/** Returns a function that gives the scenario as it was before anything ran in it. */
export async function repeatable(prepare: () => Promise<Scenario>, otherFolders: string[] = []) {
  const scenario = await prepare();
  if (scenario.dependsOnTimes) return prepare;
  const reset = remember([scenario.sandbox, ...otherFolders]);
  return async () => {
    reset();
    return scenario;
  };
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
