import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import { readConfig } from "../../config/read-config";
import { recordLocks } from "../../git/left-locks";
import type { Repository } from "../../repository";
import { refused, toWtaskError, WtaskError } from "../../shared/errors";
import { exists, ifPresent } from "../../shared/files";
import { samePath } from "../../shared/paths";
import { shellWord, t } from "../../shared/text";
import type { WorktreeRecord } from "../../store/schema";
import type { Transaction } from "../../store/store";
import { taskOfWorktree, worktreeOfTask } from "../../tasks/task";
import { checkNameFree, checkPathFree } from "../../worktrees/availability";
import { findLive, findRemoved, findWorktree } from "../../worktrees/find";
import { branchFor, checkName, firstFreeName, folderFor, nameFault } from "../../worktrees/names";
import { beginOperation, eventOf, recordByKey } from "../../worktrees/records";
import { surveyWorktrees, type WorktreeFacts } from "../../worktrees/survey";
import { describeWorktree, type Worktree } from "../../worktrees/worktree";
import { moveTree, settleMove } from "../disk/move-tree";
import { chooseBranch, returnBranch } from "./branch";
import { reopen } from "./closeout";
import { destroyEntry, isTrashed, type TrashedRecord } from "./delete";
import { Entry } from "./entry";
import { mendLinks, readdress } from "./links";
import { giveUp, isRecordOf } from "./move-in";
import { returnObjects } from "./objects";
import { refill } from "./shed";

/** `shed` names the disposable folders that compaction deleted, which setup can make again. */
export type RestoredWorktree = Worktree & { shed: string[] };

const intentSchema = z.object({
  git_dir: z.string(),
  branch: z.nullable(z.string()),
  /** The record's fields while it was in the trash. */
  was: z.object({ name: z.string(), path: z.string(), task_id: z.nullable(z.number()) }),
});

/** Brings back the latest removed worktree of that name, path or key. */
export async function restore(
  repo: Repository,
  name: string,
  { as }: { as?: string } = {},
): Promise<RestoredWorktree> {
  if (as !== undefined) checkName(as);
  const { key, trash } = findRestorable(repo, await surveyWorktrees(repo), name);
  const entry = Entry.at(repo, trash.path);
  const shed = await entry.locked(async () => {
    const record = await repo.store.transact((tx) => beginRestore(repo, tx, key, as));
    return carryOut(repo, record);
  });
  const facts = findLive(repo, await surveyWorktrees(repo), key);
  return { ...(await describeWorktree(repo, facts)), shed };
}

/** Goes on from wherever a restore ended. If nothing has left the entry, a failure undoes it. */
export async function carryOut(repo: Repository, record: WorktreeRecord): Promise<string[]> {
  const entry = Entry.at(repo, record.trash?.path ?? "");
  try {
    entry.requireReachable();
    const shed = exists(entry.manifestPath) ? await moveOut(repo, entry, record) : [];
    await destroyEntry(repo, entry);
    await repo.store.transact((tx) => {
      const current = recordByKey(tx.ledger, record.key);
      if (current.trash) reopen(tx, current, current.trash.undo);
      Object.assign(current, { trash: null, operation: null });
      tx.emit("worktree.restore", { ...eventOf(current), path: current.path, shed });
    });
    return shed;
  } catch (error) {
    await undoRestore(repo, entry, record, error).catch(() => giveUp(repo, record.key));
    throw error;
  }
}

function findRestorable(repo: Repository, all: WorktreeFacts[], name: string): TrashedRecord {
  const { record } = findRemoved(repo, all, name) ?? findWorktree(repo, all, name);
  if (record.status !== "removed") {
    throw refused("not_removed", t('The worktree "{0}" has not been removed.', record.name));
  }
  if (isTrashed(record) && record.trash.state !== "deleting") return record;
  throw refused("not_in_trash", t('"{0}" is no longer in the trash.', record.name), {
    hint: record.branch ? `wtask create --branch ${shellWord(record.branch)}` : undefined,
  });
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
  const path = choosePath(record, entry, name);
  checkPlaceFree(repo, live, { name, path, needsFolder: exists(entry.files) });

  const fallback = nameFault(name) ? "restored" : branchFor(name, readConfig(repo).branchPrefix);
  const branch = manifest.branch && (await chooseBranch(repo, live, manifest.branch, fallback));
  const was = { name: record.name, path: record.path, task_id: record.task_id };
  const task = taskOfWorktree(tx.ledger, record);
  const task_id = task && !worktreeOfTask(tx.ledger, task.id) ? task.id : null;
  Object.assign(record, { name, path, task_id, status: record.trash.undo.status });
  const git_dir = freeGitDir(repo, manifest.git_dir ?? name);
  beginOperation(tx, record, "restore", { git_dir, branch, was });
  return record;
}

function choosePath({ name, path, trash }: TrashedRecord, entry: Entry, newName: string): string {
  const rootOf = (folder: string): string => dirname(dirname(dirname(folder)));
  const parent = samePath(dirname(path), rootOf(trash.path)) ? rootOf(entry.folder) : dirname(path);
  const renamed = newName !== name && exists(entry.files);
  return join(parent, renamed ? folderFor(newName) : basename(path));
}

function checkPlaceFree(
  repo: Repository,
  live: readonly WorktreeFacts[],
  { name, path, needsFolder }: { name: string; path: string; needsFolder: boolean },
): void {
  try {
    checkNameFree(live, name);
    // A folder that was missing when it was removed may be back, as with a disk plugged in again.
    if (needsFolder || live.some((it) => samePath(it.path, path))) checkPathFree(repo, live, path);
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

function freeGitDir(repo: Repository, wanted: string): string {
  const at = (id: string): string => join(repo.commonDir, "worktrees", id);
  return at(firstFreeName(basename(wanted), (id) => exists(at(id))));
}

/** Every step is safe to repeat. */
async function moveOut(repo: Repository, entry: Entry, record: WorktreeRecord): Promise<string[]> {
  const { path } = record;
  const intent = intentSchema.parse(record.operation?.details);
  const manifest = entry.readManifest();
  let gitDir = intent.git_dir;
  await settleMove(entry.filesMove("out", path));
  await settleMove(entry.gitDirMove("out", gitDir));
  await returnObjects(repo, entry);
  const shed = await refill(repo, entry);

  if (exists(entry.files)) {
    mkdirSync(dirname(path), { recursive: true });
    ifPresent(() => rmdirSync(path));
    await moveTree(entry.filesMove("out", path));
    await settleMove(entry.filesMove("out", path));
  }
  if (exists(entry.gitDir)) {
    if (exists(gitDir)) gitDir = await rechooseGitDir(repo, record);
    readdress(entry, path, gitDir);
    // Whichever git held a lock when the folder moved has long ended.
    for (const lock of recordLocks(entry.gitDir)) rmSync(lock);
    await moveTree(entry.gitDirMove("out", gitDir));
    await settleMove(entry.gitDirMove("out", gitDir));
  }
  if (isRecordOf(gitDir, record)) {
    await mendLinks(repo, manifest, { path, gitDir });
    if (manifest.branch && intent.branch) {
      await returnBranch(repo, gitDir, manifest.branch, intent.branch);
    }
    // Files that were written anew would otherwise be hashed again by every status.
    // A sparse index is left alone, as writing it can change its flags.
    if (exists(entry.shedList) && !exists(join(gitDir, "info", "sparse-checkout"))) {
      const refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
      await repo.git.inCheckout(path).run(refresh, { expect: [0, 1, 128] });
    }
  }
  rmSync(entry.manifestPath);
  return shed;
}

function rechooseGitDir(repo: Repository, begun: WorktreeRecord): Promise<string> {
  return repo.store.transact(({ ledger }) => {
    const gitDir = freeGitDir(repo, folderFor(basename(begun.path)).replace(/[^\w+-]/g, "-"));
    const { operation } = recordByKey(ledger, begun.key);
    if (operation) operation.details.git_dir = gitDir;
    return gitDir;
  });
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
  const { was } = intentSchema.parse(begun.operation?.details);
  await repo.store.transact((tx) => {
    const record = recordByKey(tx.ledger, begun.key);
    Object.assign(record, was, { status: "removed", operation: null });
    tx.emit("worktree.restore.failed", { ...eventOf(record), error: toWtaskError(cause).message });
  });
}
