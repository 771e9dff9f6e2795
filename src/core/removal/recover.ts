import { basename, join } from "node:path";
import { clearLeftLocks, exposedName, listPins, pinOf, recordLocks, refLocks } from "../git";
import { recordByKey, type Leftover, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";
import type { WorktreeRecord } from "../store";
import { exists, listIfPresent, livenessOf, samePath, thisProcess } from "../system";
import { Entry } from "./trash/entry";
import { giveUp, isRecordOf, resumeRemoval } from "./trash/move-in";
import { entryPathOf, trashFolders } from "./trash/place";
import { carryOut } from "./trash/restore";

/** Finishes or undoes an interrupted `remove` or `restore`. Safe to repeat and to kill. */
export async function recoverRemoval(repo: Repository, facts: WorktreeFacts): Promise<void> {
  const record = await repo.store.transact(({ ledger }) => {
    const current = recordByKey(ledger, facts.record.key);
    const { operation } = current;
    if (operation?.kind !== "remove" && operation?.kind !== "restore") return null;
    if (operation.holder && livenessOf(operation.holder) !== "dead") return null;
    operation.holder = thisProcess();
    return current;
  });
  if (!record) return;
  try {
    await clearLeftLocks(repo, locksOf(repo, record));
    if (record.operation?.kind === "remove") await resumeRemoval(repo, record);
    else {
      const entry = Entry.at(repo, record.trash?.path ?? "");
      const { lost } = await entry.locked(() => carryOut(repo, record));
      for (const sentence of lost) repo.warn(sentence);
    }
  } catch (error) {
    await giveUp(repo, record.key);
    throw error;
  }
}

/** Both change the entry's pin. A restore also makes the branch, and writes in git's record. */
function locksOf(repo: Repository, record: WorktreeRecord): string[] {
  const { branch, git_dir } = record.operation?.details ?? {};
  const refs = entryIdOf(record)
    .map((id) => pinOf("trash", id))
    .flatMap((pin) => [pin, exposedName(pin)]);
  if (typeof branch === "string") refs.push(`refs/heads/${branch}`);
  const isBack = typeof git_dir === "string" && isRecordOf(git_dir, record);
  return [...refLocks(repo.commonDir, ...refs), ...(isBack ? recordLocks(git_dir) : [])];
}

/** Entries and pins that the ledger does not know. They may hold work, so nothing deletes them. */
export async function findRemovalLeftovers(repo: Repository): Promise<Leftover[]> {
  const pins = await listPins(repo.git, "trash");
  const entries = trashFolders(repo).flatMap((folder) =>
    listIfPresent(folder).map((id) => new Entry(repo, join(folder, id))),
  );
  // Read last: an operation is recorded before it makes either, and ends after it has deleted them.
  const known = new Set(repo.store.ledger().worktrees.flatMap(entryIdOf));
  const strays = entries.filter((entry) => !known.has(entry.id) && belongsTo(repo, entry));
  const leftovers = strays.map(({ folder: path }) => ({
    message: t("The trash holds files that the ledger does not know: {0}", path),
    path,
    fix: null,
  }));
  const hasEntry = new Set([...known, ...entries.map(({ id }) => id)]);
  const unused = pins
    .filter(({ id }) => !hasEntry.has(id))
    .map(({ name }) => ({
      message: t("The ref {0} keeps a commit for a trash entry that is gone.", name),
      path: null,
      fix: null,
    }));
  return [...leftovers, ...unused];
}

function entryIdOf(record: WorktreeRecord): string[] {
  const path = entryPathOf(record);
  return path ? [basename(path)] : [];
}

/** Two clones may share a root. */
function belongsTo(repo: Repository, entry: Entry): boolean {
  return exists(entry.manifestPath) && samePath(entry.readManifest().repository, repo.commonDir);
}
