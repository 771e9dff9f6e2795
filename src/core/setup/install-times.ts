import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { deleteFile, exists, readTextIfPresent, writeAtomically } from "../system";

/** In milliseconds by the disk's clock, from `start` to just before `end`. */
export type InstallTime = z.infer<typeof timesSchema>[number];

const timesSchema = z.array(
  z.object({ start: z.number(), end: z.number(), by: z.enum(["commands", "copy"]) }),
);

/** In git's record of the worktree, so that it follows a move, a removal and a restore. */
const FILE = "wtask-installs.json";
const COARSEST_TICK_MS = 2100;

/** Notes when `install` ran, which later tells its files in package folders from the user's. */
export async function recordInstall<T>(
  gitDir: string | null,
  install: () => Promise<T>,
  by: InstallTime["by"] = "commands",
): Promise<T> {
  if (!gitDir) return install();
  const start = await nextTick(gitDir);
  const result = await install();
  addTimes(gitDir, [{ start, end: await nextTick(gitDir), by }]);
  return result;
}

/** Notes when installs by others ended, before the package manager's record of them is deleted. */
export function recordInstallEnds(gitDir: string, ends: readonly number[]): void {
  if (ends.length === 0 || !exists(gitDir)) return;
  addTimes(
    gitDir,
    ends.map((end) => ({ start: end, end, by: "commands" })),
  );
}

function addTimes(gitDir: string, added: readonly InstallTime[]): void {
  const times = [...readInstallTimes(gitDir), ...added].sort((a, b) => a.end - b.end);
  writeAtomically(join(gitDir, FILE), JSON.stringify(times), { flush: false });
}

/** The earliest first. */
export function readInstallTimes(gitDir: string | null): InstallTime[] {
  try {
    return timesSchema.parse(JSON.parse((gitDir && readTextIfPresent(join(gitDir, FILE))) ?? "[]"));
  } catch {
    // Then nothing counts as installed by us, which is the safe side.
    return [];
  }
}

/** A time that no file written so far has, and that every file written from now on reaches. */
async function nextTick(folder: string): Promise<number> {
  const probe = join(folder, `wtask-clock-${process.pid}`);
  const read = (): number => {
    writeFileSync(probe, "-");
    return statSync(probe).mtimeMs;
  };
  const [first, deadline] = [read(), Date.now() + COARSEST_TICK_MS];
  let time = first;
  while (time <= first && Date.now() < deadline) time = await sleep(1).then(read);
  deleteFile(probe);
  return time;
}
