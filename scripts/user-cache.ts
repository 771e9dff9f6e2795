import envPaths from "env-paths";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

/** Large downloads and generated repositories live here, shared by all checkouts. */
export const userCache = envPaths("worktree-tasks-dev", { suffix: "" }).cache;

/**
 * The cache folder of this name, which `make` creates on first use.
 * It appears by a rename, so an interrupted or concurrent run never leaves half of it.
 */
export async function cachedFolder(
  name: string,
  make: (folder: string) => Promise<void>,
): Promise<string> {
  const folder = join(userCache, name);
  if (existsSync(folder)) return folder;
  mkdirSync(userCache, { recursive: true });
  const staging = mkdtempSync(join(userCache, "partial-"));
  try {
    await make(join(staging, name));
    renameSync(join(staging, name), folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return folder;
}
