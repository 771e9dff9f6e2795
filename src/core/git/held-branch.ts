import { join } from "node:path";
import { readTextIfPresent } from "../system";

/** Where a rebase and a bisect note the branch that they go back to, and how they spell it. */
export const RETURN_NOTES = [
  ["rebase-merge/head-name", "refs/heads/"],
  ["rebase-apply/head-name", "refs/heads/"],
  ["BISECT_START", ""],
] as const;

/** The branch that is checked out, or that a paused rebase or bisect will go back to. */
export function branchHeldBy(checkout: {
  branch: string | null;
  gitDir: string | null;
}): string | null {
  const { branch, gitDir } = checkout;
  if (branch || !gitDir) return branch;
  for (const [file, prefix] of RETURN_NOTES) {
    const note = readTextIfPresent(join(gitDir, file))?.trim();
    if (note?.startsWith(prefix)) return note.slice(prefix.length);
  }
  return null;
}
