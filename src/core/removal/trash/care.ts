import { forgetDeleted, keptTip, listDeleted, type DeletedBranch } from "../../branches";
import { pendingApproval, readConfig, type Config } from "../../config";
import { isOnlyPinned, readPin } from "../../git";
import { findRemoved, findWorktree, surveyWorktrees } from "../../model";
import type { Chore, Repository } from "../../repository";
import { now, refused, t } from "../../shared";
import { measureTree } from "../../system";
import type { Trash } from "./closeout";
import { compactEntry, waitsForProcess } from "./compact";
import {
  deleteEntry,
  findTrashed,
  isTrashed,
  postpone,
  trashed,
  updateTrash,
  type TrashedRecord,
} from "./delete";
import { Entry } from "./entry";
import { expiryOf } from "./move-in";
import { absentOwnerOf } from "./place";
import { isUnsettled, settleTrash } from "./settle";

export interface TrashItem extends Pick<Trash, "expires_at" | "problem"> {
  /** A `missing` entry was deleted by something else, or is on a disk that is unplugged. */
  state: Trash["state"] | "missing";
  key: string;
  name: string;
  branch: string | null;
  task_id: number | null;
  /** The entry's folder. */
  path: string;
  bytes: number;
  removed_at: number;
}

/** For this long an entry stays whole, and Undo is a rename. */
const UNDO_SECONDS = 300;
const LOOK_AGAIN_SECONDS = 3600;

export const trashChore: Chore = {
  name: "trash",
  isDue: (repo) => isUnsettled(repo) || (trashDueAt(repo) ?? Infinity) <= now(),
  run: async (repo) => {
    if (isUnsettled(repo)) await settleTrash(repo);
    for (const record of trashed(repo))
      if (dueAt(repo, record) <= now()) await careFor(repo, record);
  },
};

/** When the trash next needs compaction or expiry. Null if it is empty. */
export function trashDueAt(repo: Repository): number | null {
  const records = trashed(repo);
  // This is asked after every change, so the settings are read once for all entries.
  const config = records.some(isCompacted) ? readConfig(repo) : undefined;
  const times = records.map((record) => dueAt(repo, record, config));
  return times.length > 0 ? Math.min(...times) : null;
}

/** What is in the trash, the latest removal first. */
export async function trash(repo: Repository): Promise<TrashItem[]> {
  const items: TrashItem[] = [];
  for (const record of trashed(repo)) {
    const { key, name, branch, task_id } = record;
    const entry = Entry.at(repo, record.trash.path);
    if (entry.original) continue;
    const path = entry.folder;
    const absence = record.trash.state === "deleting" ? null : entry.explainAbsence();
    const { state, problem } = absence
      ? { state: "missing" as const, problem: absence }
      : record.trash;
    const bytes = absence ? 0 : (record.trash.bytes ?? (await measureTree(path)));
    const times = { removed_at: record.removed_at ?? 0, expires_at: expiry(repo, record) };
    items.push({ key, name, branch, task_id, path, state, bytes, problem, ...times });
  }
  return items.sort((a, b) => b.removed_at - a.removed_at);
}

/** Compacts every entry now, however young, and deletes those that have expired. */
export async function compactTrash(repo: Repository): Promise<TrashItem[]> {
  if (isUnsettled(repo)) await settleTrash(repo);
  for (const record of trashed(repo)) await careFor(repo, record);
  return trash(repo);
}

/** Deletes for good the entries of that name, path or key, or else all. Returns what is left. */
export async function emptyTrash(repo: Repository, name?: string): Promise<TrashItem[]> {
  const failures: unknown[] = [];
  const { records, branches } = await chooseToEmpty(repo, name);
  for (const record of records) {
    await emptyEntry(repo, record).catch((error: unknown) => failures.push(error));
  }
  for (const deleted of branches) await forgetDeleted(repo, deleted);
  if (failures.length > 0) throw failures[0];
  return trash(repo);
}

async function emptyEntry(repo: Repository, record: TrashedRecord): Promise<void> {
  const { path } = record.trash;
  const owner = absentOwnerOf(repo, path);
  if (!owner) return deleteEntry(repo, record, "trash.emptied");
  const message = t(
    '"{0}" stays in the trash, because this repository may be a copy of {1}. If that one is gone for good, delete the folder {2} and try again.',
    record.name,
    owner,
    path,
  );
  throw refused("trash_shared", message, { details: { path } });
}

/** The deleted or rewound branches that have commits of which `emptyTrash` would take the last copy. */
export async function lastCopies(repo: Repository, name?: string): Promise<string[]> {
  const { records, branches } = await chooseToEmpty(repo, name);
  const found = new Set<string>();
  for (const { branch, trash } of records) {
    const entry = Entry.at(repo, trash.path);
    const tip = !entry.original && (await readPin(repo.git, entry.pin));
    if (branch && tip && (await isOnlyPinned(repo.git, tip))) found.add(branch);
  }
  for (const deleted of branches) {
    if (await isOnlyPinned(repo.git, await keptTip(repo, deleted))) found.add(deleted.branch);
  }
  return [...found];
}

async function chooseToEmpty(
  repo: Repository,
  name: string | undefined,
): Promise<{ records: TrashedRecord[]; branches: DeletedBranch[] }> {
  if (name === undefined) return { records: trashed(repo), branches: listDeleted(repo) };
  const records = await trashedAs(repo, name);
  const branches = listDeleted(repo).filter((it) => records.some(({ key }) => key === it.key));
  return { records, branches };
}

async function trashedAs(repo: Repository, name: string): Promise<TrashedRecord[]> {
  const named = trashed(repo).filter((record) => record.name === name);
  if (named.length > 0) return named;
  const all = await surveyWorktrees(repo);
  const { record } = findRemoved(repo, all, name) ?? findWorktree(repo, all, name);
  if (isTrashed(record)) return [record];
  throw refused("not_in_trash", t('"{0}" is not in the trash.', record.name));
}

function isCompacted({ trash }: TrashedRecord): boolean {
  return trash.state === "compacted";
}

function dueAt(repo: Repository, record: TrashedRecord, config?: Config): number {
  const { retry_at, expires_at } = record.trash;
  const settled = isCompacted(record) && expires_at === expiry(repo, record, config);
  return Math.max((record.removed_at ?? 0) + UNDO_SECONDS, retry_at ?? 0, settled ? expires_at : 0);
}

async function careFor(repo: Repository, record: TrashedRecord): Promise<void> {
  try {
    const expires_at = expiry(repo, record);
    await updateTrash(repo, record, { expires_at });
    if (record.trash.state === "deleting") await deleteEntry(repo, record, "trash.emptied");
    else if (expires_at <= now()) {
      if (!(await waitsForProcess(repo, record))) await deleteEntry(repo, record, "trash.expired");
    } else if (Entry.at(repo, record.trash.path).explainAbsence()) {
      await updateTrash(repo, record, { retry_at: now() + LOOK_AGAIN_SECONDS });
    } else if (record.trash.state === "whole") await compactEntry(repo, record);
  } catch (error) {
    const problem = await postpone(repo, record, error);
    // A restore may have taken the entry away meanwhile, which is no failure.
    if (findTrashed(repo.store.ledger(), record)) repo.warn(problem);
  }
}

function expiry(repo: Repository, record: TrashedRecord, config = readConfig(repo)): number {
  const configured = expiryOf(config, record.removed_at ?? 0);
  if (configured >= record.trash.expires_at) return configured;
  // While a setting waits for its first approval the default applies, which must shorten nothing.
  const unapproved = pendingApproval(repo)?.settings.trashDays !== undefined;
  // Nor may a copy of the repository shorten the original's term.
  const mayOnlyGrow = unapproved || absentOwnerOf(repo, record.trash.path) !== null;
  return mayOnlyGrow ? record.trash.expires_at : configured;
}
