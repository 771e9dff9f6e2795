import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../system";
import type { Git } from "./runner";

const BLOCK_BYTES = 512;

/**
 * Whether git was stopped while it wrote `blob` to this file of its checkout. A full disk or a kill
 * leaves whole blocks of the start of a file, or none. A person's edit does not.
 */
export async function isCutShort(git: Git, path: string, blob: string): Promise<boolean> {
  const file = join(git.cwd, path);
  const stats = ifPresent(() => lstatSync(file));
  if (!stats?.isFile() || stats.size % BLOCK_BYTES !== 0) return false;
  if (stats.size === 0) return true;
  const whole = await git.run(["cat-file", "--filters", `--path=${path}`, blob]);
  return readFileSync(file).equals(whole.stdout.subarray(0, stats.size));
}
