import { dirname, join } from "node:path";
import { approvedCommands, readConfig } from "../../config";
import { readGitLink } from "../../git";
import {
  beginOperation,
  branchFor,
  checkName,
  checkNameFree,
  checkPathFree,
  describeWorktree,
  eventOf,
  findLive,
  findRemoved,
  findWorktree,
  firstFreeName,
  folderFor,
  nameFault,
  recordByKey,
  surveyWorktrees,
  taskOfWorktree,
  worktreeOfTask,
  type Worktree,
  type WorktreeFacts,
} from "../../model";
import type { Repository } from "../../repository";
import { refused, shellWord, t, toWtaskError, WtaskError } from "../../shared";
import type { Transaction, WorktreeRecord } from "../../store";
import { exists, samePath, settleMove } from "../../system";
import { takeUnsavedCopies } from "../windows/unsaved-copies";
import { chooseBranch } from "./branch";
import { reopen } from "./closeout";
import { destroyEntry, isTrashed, type TrashedRecord } from "./delete";
import { Entry } from "./entry";
import { giveUp } from "./move-in";
import { freeGitDir, intentOf, moveOut, type RestoreIntent, type Shortfall } from "./move-out";
import { isOwnPlace, placeAfterMove } from "./place";
import { findRewrite } from "./rewrite";

/** `unsaved` names the files that hold text which was not saved at the removal. */
export type RestoredWorktree = Worktree & Shortfall & { unsaved: string[] };

/** Brings back the latest removed worktree of that name, path or key. */
export async function restore(
  repo: Repository,
  name: string,
  { as }: { as?: string } = {},
): Promise<RestoredWorktree> {
  if (as !== undefined) checkName(as);
  const { key, trash } = findRestorable(repo, await surveyWorktrees(repo), name);
  const entry = Entry.at(repo, trash.path);
  const shortfall = await entry.locked(async () => {
    const record = await repo.store.transact((tx) => beginRestore(repo, tx, key, as));
    return carryOut(repo, record);
  });
  const facts = findLive(repo, await surveyWorktrees(repo), key);
  if (facts.health === "missing") {
    shortfall.lost.push(t("Only its record is back. Its folder is still missing: {0}", facts.path));
  } else if (facts.health !== "ok") {
    shortfall.lost.push(t("Only its record is back. The folder {0} needs repair.", facts.path));
  }
  const unsaved = facts.health === "ok" ? takeUnsavedCopies(facts.path) : [];
  return { ...(await describeWorktree(repo, facts)), ...shortfall, unsaved };
}

/** Goes on from wherever a restore ended. If nothing has left the entry, a failure undoes it. */
export async function carryOut(repo: Repository, record: WorktreeRecord): Promise<Shortfall> {
  const entry = Entry.at(repo, record.trash?.path ?? "");
  try {
    entry.requireReachable();
    const shortfall = exists(entry.manifestPath)
      ? await moveOut(repo, entry, record)
      : { shed: [], kept: [], lost: [] };
    const { shed } = shortfall;
    await destroyEntry(repo, entry);
    await repo.store.transact((tx) => {
      const current = recordByKey(tx.ledger, record.key);
      if (current.trash) reopen(tx, current, current.trash.undo);
      if (needsSetup(repo, current, shed)) current.setup = { state: "pending", step: null };
      Object.assign(current, { trash: null, operation: null });
      tx.emit("worktree.restore", { ...eventOf(current), path: current.path, shed });
    });
    return shortfall;
  } catch (error) {
    await undoRestore(repo, entry, record, error).catch(() => giveUp(repo, record.key));
    throw error;
  }
}

/** Whether something that setup provides has not come back. */
function needsSetup(repo: Repository, record: WorktreeRecord, shed: string[]): boolean {
  const isAnew = intentOf(record).check_out;
  if (isAnew && record.setup) return true;
  return (isAnew || shed.length > 0) && approvedCommands(repo, "setup")?.length !== 0;
}

function findRestorable(repo: Repository, all: WorktreeFacts[], name: string): TrashedRecord {
  const { record } = findRemoved(repo, all, name) ?? findWorktree(repo, all, name);
  if (record.status !== "removed") {
    throw refused("not_removed", t('The worktree "{0}" has not been removed.', record.name));
  }
  const hint = record.branch ? `wtask create --branch ${shellWord(record.branch)}` : undefined;
  if (!isTrashed(record) || record.trash.state === "deleting") {
    throw refused("not_in_trash", t('"{0}" is no longer in the trash.', record.name), { hint });
  }
  const absence = Entry.at(repo, record.trash.path).explainAbsence();
  if (absence) throw refused("trash_missing", absence, { hint });
  return record;
}

/** The record is live again from here on, which reserves its name, its path and its task. */
async function beginRestore(
  repo: Repository,
  tx: Transaction,
  key: string,
  as: string | undefined,
): Promise<WorktreeRecord> {
  const all = await surveyWorktrees(repo, tx.ledger);
  const record = findRestorable(repo, all, key);
  const live = all.filter((facts) => facts.record.status !== "removed");
  const entry = Entry.at(repo, record.trash.path);
  const manifest = entry.readManifest();
  const name = as ?? record.name;
  const old = placeAfterMove(repo, record.path, {
    recorded: record.trash.path,
    folder: entry.folder,
  });
  const hasFiles = exists(entry.files);
  // A folder that was missing when it was removed may be back, as with a disk plugged in again.
  const isBack = !hasFiles && isCutOff(old) && !live.some((it) => samePath(it.path, old));
  const parent = dirname(old);
  const path = name === record.name || isBack ? old : join(parent, folderFor(name));
  checkPlaceFree(repo, live, { name, path, needsFolder: !isBack });
  // A disk that is still unplugged takes the folder around it too.
  const check_out = !hasFiles && !isBack && (exists(parent) || isOwnPlace(repo, parent));

  const fallback = nameFault(name) ? "restored" : branchFor(name, readConfig(repo).branchPrefix);
  const wanted = ((await findRewrite(repo, entry, manifest)) ?? manifest).branch;
  const branch = wanted && (await chooseBranch(repo, live, wanted, fallback));
  const was = { name: record.name, path: record.path, task_id: record.task_id };
  const task = taskOfWorktree(tx.ledger, record);
  const task_id = task && !worktreeOfTask(tx.ledger, task.id) ? task.id : null;
  Object.assign(record, { name, path, task_id, status: record.trash.undo.status });
  const git_dir = freeGitDir(repo, manifest.git_dir ?? name);
  beginOperation(tx, record, "restore", {
    git_dir,
    branch,
    was,
    check_out,
  } satisfies RestoreIntent);
  return record;
}

/** A checkout whose link leads to no record of git's. */
function isCutOff(folder: string): boolean {
  const link = readGitLink(folder);
  return link !== null && !exists(link);
}

function checkPlaceFree(
  repo: Repository,
  live: readonly WorktreeFacts[],
  { name, path, needsFolder }: { name: string; path: string; needsFolder: boolean },
): void {
  try {
    checkNameFree(live, name);
    if (needsFolder) checkPathFree(repo, live, path);
  } catch (error) {
    if (!(error instanceof WtaskError)) throw error;
    const suggestion = firstFreeName(
      nameFault(name) ? "restored" : name,
      (it) => live.some((other) => other.name === it) || exists(join(dirname(path), folderFor(it))),
    );
    throw refused(error.code, error.message, {
      hint: `Restore it under another name, with --as ${suggestion}`,
      details: { ...error.details, suggestion },
    });
  }
}

async function undoRestore(
  repo: Repository,
  entry: Entry,
  begun: WorktreeRecord,
  cause: unknown,
): Promise<void> {
  await settleMove(entry.filesMove("out", begun.path));
  const untouched = entry.readManifest().links.length > 0 ? entry.files : entry.gitDir;
  if (!exists(untouched)) throw cause;
  const { was } = intentOf(begun);
  await repo.store.transact((tx) => {
    const record = recordByKey(tx.ledger, begun.key);
    Object.assign(record, was, { status: "removed", operation: null });
    tx.emit("worktree.restore.failed", { ...eventOf(record), error: toWtaskError(cause).message });
  });
}
