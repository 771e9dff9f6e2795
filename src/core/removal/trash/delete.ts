import { basename } from "node:path";
import { deletePin } from "../../git";
import { eventOf } from "../../model";
import type { Repository } from "../../repository";
import { releaseResources } from "../../run";
import { failed, now, t, toWtaskError } from "../../shared";
import type { Ledger, WorktreeRecord } from "../../store";
import { deleteTree, measureTree } from "../../system";
import type { Trash } from "./closeout";
import { Entry } from "./entry";

export type TrashedRecord = WorktreeRecord & { trash: Trash };

const RETRY_AFTER_SECONDS = 3600;

export function isTrashed(record: WorktreeRecord): record is TrashedRecord {
  return record.trash !== null && record.status === "removed" && record.operation === null;
}

export function trashed(repo: Repository): TrashedRecord[] {
  return repo.store.ledger().worktrees.filter(isTrashed);
}

/** The record as it is now, if it is still in the trash from the same removal. */
export function findTrashed(ledger: Ledger, { trash }: TrashedRecord): TrashedRecord | undefined {
  const id = basename(trash.path);
  return ledger.worktrees.filter(isTrashed).find((it) => basename(it.trash.path) === id);
}

/** Deletes an entry and its temporary folder for good. The `removed` record and its closeout stay. */
export async function deleteEntry(
  repo: Repository,
  record: TrashedRecord,
  event: "trash.expired" | "trash.emptied",
): Promise<void> {
  // From here on nothing restores or moves it, so a half-deleted entry never passes for a whole one.
  const begin = (): Promise<boolean> => updateTrash(repo, record, { state: "deleting" });
  if (!(await Entry.at(repo, record.trash.path).locked(begin))) return;
  const entry = Entry.at(repo, record.trash.path);
  try {
    await destroyEntry(repo, entry);
  } catch (cause) {
    const problem = await postpone(repo, record, cause);
    const message = t('The trash of "{0}" could not be deleted: {1}', record.name, problem);
    throw failed("trash_stuck", message, { cause, details: { path: entry.folder } });
  }
  await releaseResources(repo, record);
  await repo.store.transact((tx) => {
    const current: WorktreeRecord | undefined = findTrashed(tx.ledger, record);
    if (!current) return;
    current.trash = null;
    tx.emit(event, eventOf(current));
  });
}

export async function destroyEntry(repo: Repository, entry: Entry): Promise<void> {
  await deleteTree(entry.folder);
  await deletePin(repo.git, entry.pin);
}

/** False if the entry has left the trash in the meantime. */
export function updateTrash(
  repo: Repository,
  record: TrashedRecord,
  changes: Partial<Trash>,
): Promise<boolean> {
  return repo.store.transact(({ ledger }) => {
    const current = findTrashed(ledger, record);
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
