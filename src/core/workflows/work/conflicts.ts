import { lstatSync } from "node:fs";
import { join } from "node:path";
import { conflictedPaths, findPausedCommand, readStatus } from "../../git";
import { commitMerge } from "../../integration";
import { digest } from "../../shared";
import { ifPresent, readIfPresent } from "../../system";
import { updateAndFollow } from "../update";
import type { Shift } from "./shift";

// An agent in a sandbox cannot run git. It only edits the files, and the merge is finished for it.

const MARKER = /^(<{7}|>{7})( |\r?$)/m;

/** Brings the target in. Returns the files at which that stopped. */
export async function bringInTarget(shift: Shift): Promise<string[]> {
  const { repo, key, path, controls } = shift;
  // From here on a paused merge is ours, also after a kill.
  await shift.save({ conflicts: [] });
  const { files } = await updateAndFollow(repo, key, { leaveUncommitted: true }, controls);
  const conflicts = files.map((file) => ({ path: file, digest: digest(textOf(path, file)) }));
  await shift.save({ conflicts: files.length > 0 ? conflicts : null });
  return files;
}

/** Commits the merge that `bringInTarget` began, or returns the files that are not resolved yet. */
export async function finishMerge(shift: Shift): Promise<string[]> {
  const { repo, name, path, gitDir, work, controls } = shift;
  if (!work.conflicts) return [];
  const git = repo.git.inCheckout(path);
  const status = await readStatus(git);
  const unmerged = conflictedPaths(status);
  const before = new Map(work.conflicts.map((it) => [it.path, it.digest]));
  // The agent may have staged or committed a file with its markers.
  const open = [...new Set([...before.keys(), ...unmerged])].filter((file) => {
    const text = textOf(path, file);
    // A deleted or binary file has no markers, so only a change shows that a choice was made.
    const isUntouched = (before.get(file) ?? digest(text)) === digest(text);
    return MARKER.test(text) || (isUntouched && unmerged.includes(file));
  });
  if (open.length > 0) return open;
  if ((await findPausedCommand(git.inGitDir(gitDir))) === "merge")
    await commitMerge(repo, { name, path }, status, controls);
  await shift.save({ conflicts: null });
  return [];
}

function textOf(top: string, file: string): string {
  const path = join(top, file);
  const isFile = ifPresent(() => lstatSync(path).isFile());
  return isFile ? (readIfPresent(path)?.toString("latin1") ?? "") : "";
}
