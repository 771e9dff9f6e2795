import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../system";
import { LedgerFile } from "./ledger-file";
import type { WorktreeRecord } from "./schema";

/**
 * Tells a copy of a repository from a moved one. Both bring a ledger that names things outside
 * them, but only a copy finds another repository at the old place that still has the record.
 */
export function isKeptByAnother(
  commonDir: string,
  formerCommonDir: string,
  isTheRecord: (record: WorktreeRecord) => boolean,
): boolean {
  if (formerCommonDir === commonDir) return false;
  const { ledger, readable } = new LedgerFile(join(formerCommonDir, "wtask")).read();
  if (!readable) return true;
  return (
    ledger.worktrees.some(isTheRecord) && identityOf(formerCommonDir) !== identityOf(commonDir)
  );
}

/** A move on one disk keeps this. A copy does not, and neither does a move to another disk. */
export function markOf(commonDir: string): string {
  // Not the device, whose number can change when a disk is plugged in again.
  const { ino, birthtimeNs } = statSync(commonDir, { bigint: true });
  return `${ino} ${birthtimeNs}`;
}

/** Whether what another git folder has marked may still be that one's, wherever it is by now. */
export function mayBeAnothers(
  commonDir: string,
  owner: { repository: string; repository_mark?: string },
): boolean {
  return owner.repository !== commonDir && owner.repository_mark !== markOf(commonDir);
}

/** A link or a second mount shows one folder under two paths. */
function identityOf(folder: string): string {
  const stat = ifPresent(() => statSync(folder, { bigint: true }));
  return stat?.ino ? `${stat.dev} ${stat.ino}` : folder;
}
