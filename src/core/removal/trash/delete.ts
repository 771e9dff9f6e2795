import type { Repository } from "../../repository";
import { failed, toWtaskError } from "../../shared/errors";
import { t } from "../../shared/text";
import { now } from "../../shared/time";
import type { WorktreeRecord } from "../../store/schema";
import { eventOf } from "../../worktrees/records";
import { deleteTree, measureTree } from "../disk/tree";
import type { Trash } from "./closeout";
import { Entry } from "./entry";

export type TrashedRecord = WorktreeRecord & { trash: Trash };

const RETRY_AFTER_SECONDS = 3600;

export function isTrashed(record: WorktreeRecord): record is TrashedRecord {
  return record.trash !== null && record.status === "removed" && record.operation === null;
}

/** Deletes an entry for good. The `removed` record and its closeout stay. */
export async function deleteEntry(
  repo: Repository,
  record: TrashedRecord,
  event: "trash.expired" | "trash.emptied",
): Promise<void> {
  const entry = Entry.at(repo, record.trash.path);
  // From here on nothing restores it, so a half-deleted entry never passes for a whole one.
  if (!(await entry.locked(() => updateTrash(repo, record, { state: "deleting" })))) return;
  try {
    await destroyEntry(repo, entry);
  } catch (cause) {
    const problem = await postpone(repo, record, cause);
    const message = t('The trash of "{0}" could not be deleted: {1}', record.name, problem);
    throw failed("trash_stuck", message, { cause, details: { path: entry.folder } });
  }
  await repo.store.transact((tx) => {
    const current = tx.ledger.worktrees.find(({ trash }) => trash?.path === record.trash.path);
    if (!current) return;
    current.trash = null;
    tx.emit(event, eventOf(current));
  });
}

export async function destroyEntry(repo: Repository, entry: Entry): Promise<void> {
  await deleteTree(entry.folder);
  await repo.git.run(["update-ref", "-d", entry.pin]);
}

/** False if the entry has left the trash in the meantime. */
export function updateTrash(
  repo: Repository,
  { trash }: TrashedRecord,
  changes: Partial<Trash>,
): Promise<boolean> {
  return repo.store.transact(({ ledger }) => {
    const current = ledger.worktrees.filter(isTrashed).find((it) => it.trash.path === trash.path);
    if (!current) return false;
    const state = current.trash.state === "deleting" ? "deleting" : changes.state;
    Object.assign(current.trash, changes, state && { state });
    return true;
  });
}

/** Notes why work on the entry is stuck, and how big it is. Returns the cause. */
export async function postpone(
  repo: Repository,
  record: TrashedRecord,
  cause: unknown,
): Promise<string> {
  const problem = toWtaskError(cause).message;
  const bytes = await measureTree(Entry.at(repo, record.trash.path).folder);
  await updateTrash(repo, record, { problem, bytes, retry_at: now() + RETRY_AFTER_SECONDS });
  return problem;
}
