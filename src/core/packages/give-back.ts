import * as fs from "node:fs";
import { basename, join } from "node:path";
import type { Repository } from "../repository";
import { canonical, deleteTree, exists, isInside } from "../system";
import { spanFile, writeSpan } from "./copy";
import { readProject } from "./inputs";
import { installsIn } from "./joined-line";
import { discard, findShelf, openDraft } from "./shelf";
import type { Claimed } from "./take";

/** What this process moved into temporary checkouts. */
const taken = new Map<string, Claimed[]>();

export function noteTaken(top: string, claimed: Claimed): void {
  const { scripts, partial, builds } = claimed.kept.seal;
  // Once anything has run, a copy is no longer what was kept.
  if (
    basename(top).startsWith(".wtask-integrate-") &&
    scripts.length + builds.length === 0 &&
    !partial
  )
    taken.set(top, [...(taken.get(top) ?? []), claimed]);
}

/**
 * Clears the packages out of a temporary checkout that is about to be deleted, by renames alone.
 * A copy is used again if it then proves untouched; the rest goes in the background. Never throws.
 */
export async function returnPackages(
  repo: Repository,
  top: string,
  commands: readonly string[],
): Promise<void> {
  const copies = taken.get(top) ?? [];
  taken.delete(top);
  try {
    const shelf = findShelf(repo);
    if (!shelf) return;
    for (const claimed of copies) await giveBack(shelf, top, claimed);
    for (const install of installsIn(commands)) {
      for (const folder of readProject(top, install).outputs)
        if (isInside(top, canonical(folder))) discard(shelf, folder);
    }
  } catch {
    // What is left goes with the checkout.
  }
}

async function giveBack(shelf: string, top: string, { kept, spans }: Claimed): Promise<void> {
  const returned = join(kept.folder, "returned");
  const roots = kept.seal.roots.map((root) => join(top, root));
  if (exists(returned) || roots.some((root) => canonical(root) !== root)) return;
  const draft = openDraft(shelf);
  try {
    const copy = join(draft, "copy");
    fs.mkdirSync(copy);
    writeSpan(copy, spans[0]);
    const rewrittenAt = (spans[1].end - 0.5) / 1000;
    fs.utimesSync(spanFile(copy), rewrittenAt, rewrittenAt);
    roots.forEach((root, position) => fs.renameSync(root, join(copy, String(position))));
    fs.renameSync(copy, returned);
  } finally {
    await deleteTree(draft);
  }
}
