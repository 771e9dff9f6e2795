import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { hasErrorCode, now } from "../shared";
import { deleteTree, ifPresent, nextTick } from "../system";
import { identityOf, type Job } from "./conditions";
import { copyKept, isUntouched, readSpan, rootsIn, spanFile, type WriteTime } from "./copy";
import { rewritePaths } from "./rewrite";
import { digestOfVariable } from "./scripts";
import { discard, markUsed, type Kept } from "./shelf";
import { Unfit } from "./unfit";

/** A copy in a draft that is ready to be moved into one checkout. */
export interface Claimed {
  kept: Kept;
  copy: string;
  /** When it was copied, and when it was rewritten. */
  spans: [WriteTime, WriteTime];
}

/** Claims the waiting copy, or makes one. Null, and no longer kept, if that would not be right. */
export async function claimCopy(
  { top, environment }: Job,
  kept: Kept,
  draft: string,
  signal?: AbortSignal,
): Promise<Claimed | null> {
  const { folder, seal } = kept;
  const [shelf, copy] = [dirname(folder), join(draft, "copy")];
  const isCurrent =
    now() < (seal.expiresAt ?? Infinity) &&
    Object.entries(seal.variables).every(
      ([it, was]) => digestOfVariable(environment, it) === was,
    ) &&
    Object.entries(seal.outside).every(([path, was]) => identityOf(path) === was);
  const hasCopy = isCurrent && (await obtainCopy(kept, copy, signal));
  const copied = hasCopy && readSpan(copy);
  try {
    if (!copied) throw new Unfit(folder);
    const start = await nextTick(draft);
    rewritePaths(kept, copy, top);
    markUsed(folder);
    return { kept, copy, spans: [copied, { start, end: await nextTick(draft) }] };
  } catch (error) {
    if (!(error instanceof Unfit) && !hasErrorCode(error, "ENOENT", "EACCES")) throw error;
    discard(shelf, folder);
    return null;
  }
}

/** Puts a proven copy at `to`: one that is waiting, or else a new one. False if none can be made. */
export async function obtainCopy(kept: Kept, to: string, signal?: AbortSignal): Promise<boolean> {
  for (const name of ["ready", "returned"]) {
    if (ifPresent(() => fs.renameSync(join(kept.folder, name), to)) === null) continue;
    if (readSpan(to) && (await isUntouched(kept, rootsIn(kept, to), spanFile(to)))) return true;
    discard(dirname(kept.folder), to);
  }
  return copyKept(kept, to, signal);
}

/** All folders arrive, or none. The one with the package manager's record comes last. */
export async function moveIn({ kept, copy }: Claimed, top: string): Promise<boolean> {
  const moved: string[] = [];
  try {
    for (const [position, root] of [...kept.seal.roots.entries()].reverse()) {
      fs.renameSync(join(copy, String(position)), join(top, root));
      moved.push(join(top, root));
    }
    return true;
  } catch {
    for (const folder of moved) await deleteTree(folder);
    return false;
  }
}
