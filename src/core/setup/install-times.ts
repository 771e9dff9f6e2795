import { join } from "node:path";
import * as z from "zod/mini";
import { exists, nextTick, readTextIfPresent, writeAtomically } from "../system";

/** In milliseconds by the disk's clock, from `start` to just before `end`. */
export type InstallTime = z.infer<typeof timesSchema>[number];

const timesSchema = z.array(
  z.object({
    start: z.number(),
    end: z.number(),
    by: z.enum(["commands", "copy"]),
    /** It holds only for these folders, which were filled elsewhere and then moved in. */
    within: z.optional(z.array(z.string())),
  }),
);

/** In git's record of the worktree, so that it follows a move, a removal and a restore. */
const FILE = "wtask-installs.json";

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

export function addTimes(gitDir: string, added: readonly InstallTime[]): void {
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
