import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { readConfig, type Config } from "../../config";
import { hideRecord, readPin, releaseRecord, shieldRecord } from "../../git";
import {
  abandonOperation,
  beginOperation,
  eventOf,
  readKey,
  recordByKey,
  recordOf,
  type WorktreeFacts,
} from "../../model";
import type { Repository } from "../../repository";
import { releaseIdleResources } from "../../run";
import { now, SECONDS_PER_DAY, t, toWtaskError } from "../../shared";
import { markOf, type Transaction, type WorktreeRecord } from "../../store";
import { ensureFolder, exists, moveTree, settleMove, uniqueKey } from "../../system";
import type { Inspection } from "../verdict/inspect";
import { readBranch, settingsToKeep } from "./branch";
import { closeOut } from "./closeout";
import { destroyEntry } from "./delete";
import { Entry, type Manifest } from "./entry";
import { breakLinks, readLinks } from "./links";
import { preserveObjects } from "./objects";
import { trashFolder } from "./place";

const intentSchema = z.object({
  entry: z.string(),
  reason: z.nullable(z.string()),
  task: z.nullable(z.enum(["complete", "release"])),
});

export type RemovalIntent = z.infer<typeof intentSchema>;

/** Records the intent, in the transaction that made the last check. */
export function beginRemoval(
  repo: Repository,
  tx: Transaction,
  facts: WorktreeFacts,
  closeout: Omit<RemovalIntent, "entry">,
): WorktreeRecord {
  const entry = join(trashFolder(repo), uniqueKey());
  const record = recordOf(tx, facts);
  tx.emit("worktree.remove.before", { ...eventOf(record), path: record.path });
  beginOperation(tx, record, "remove", { ...closeout, entry });
  return record;
}

/** Carries out the intent. If that fails, the worktree is put back as it was. */
export async function moveToTrash(
  repo: Repository,
  record: WorktreeRecord,
  inspection: Inspection,
): Promise<WorktreeRecord> {
  const entry = new Entry(repo, intentOf(record).entry);
  const { path, gitDir, health } = inspection.facts;
  try {
    await prepareEntry(repo, entry, inspection);
    if (gitDir) shieldRecord(gitDir);
    if (health !== "missing") await moveTree(entry.filesMove("in", path));
    if (gitDir) await moveRecordIn(entry, gitDir);
  } catch (error) {
    await undoRemoval(repo, record, error).catch(() => giveUp(repo, record.key));
    throw error;
  }
  return finishRemoval(repo, record).catch(async (error: unknown) => {
    await giveUp(repo, record.key);
    throw error;
  });
}

/** Finishes a removal whose folder has reached the trash, and undoes any other. */
export async function resumeRemoval(repo: Repository, record: WorktreeRecord): Promise<void> {
  const entry = Entry.at(repo, intentOf(record).entry);
  // The pin is made after the entry and deleted after it, so the trash has existed.
  if (!exists(record.path) && (await readPin(repo.git, entry.pin))) entry.requireReachable();
  await settleMoves(entry, record);
  if (!exists(entry.files) && !exists(entry.gitDir)) {
    await undoRemoval(repo, record, t("It was interrupted."));
    return;
  }
  const gitDir = entry.formerGitDir();
  // Git may have pruned the record since, and given its name to another worktree.
  if (gitDir && isRecordOf(gitDir, record)) await moveRecordIn(entry, gitDir);
  await finishRemoval(repo, record);
}

/** Never throws, so that the failure which led here is the one that is reported. */
export async function giveUp(repo: Repository, key: string): Promise<void> {
  await abandonOperation(repo, key).catch((error: unknown) =>
    repo.warn(toWtaskError(error).message),
  );
}

export function isRecordOf(gitDir: string, { key }: WorktreeRecord): boolean {
  return readKey(gitDir) === key;
}

export function expiryOf({ trashDays }: Config, removedAt: number): number {
  return removedAt + trashDays * SECONDS_PER_DAY;
}

async function moveRecordIn(entry: Entry, gitDir: string): Promise<void> {
  hideRecord(gitDir);
  await moveTree(entry.gitDirMove("in", gitDir));
}

async function prepareEntry(repo: Repository, entry: Entry, inspection: Inspection): Promise<void> {
  const { facts, scan, startedAt } = inspection;
  const privateFolder = dirname(dirname(entry.folder));
  mkdirSync(dirname(privateFolder), { recursive: true });
  for (const folder of [privateFolder, dirname(entry.folder), entry.folder]) ensureFolder(folder);
  const branch = facts.gitDir ? await readBranch(repo, facts) : null;
  const manifest: Manifest = {
    version: 1,
    repository: repo.commonDir,
    repository_mark: markOf(repo.commonDir),
    path: facts.path,
    git_dir: facts.gitDir,
    head: facts.head,
    branch,
    branch_settings: branch ? await settingsToKeep(repo, branch.name) : [],
    links: facts.gitDir ? readLinks(facts.path, facts.gitDir, scan.submodules) : [],
    disposable: scan.disposable,
    keep: scan.ignored,
    judged_at: startedAt,
  };
  entry.writeManifest(manifest);
  // What git has forgotten may also be gone from its object store.
  if (facts.gitDir) await preserveObjects(repo, entry, manifest);
}

async function finishRemoval(repo: Repository, begun: WorktreeRecord): Promise<WorktreeRecord> {
  const intent = intentOf(begun);
  const entry = Entry.at(repo, intent.entry);
  releaseRecord(entry.gitDir);
  breakLinks(entry, entry.readManifest());
  await settleMoves(entry, begun).catch((error: unknown) => {
    repo.warn(t("Its old folder could not be deleted: {0}", toWtaskError(error).message));
  });
  await releaseIdleResources(repo, begun);
  return repo.store.transact((tx) => {
    const record = recordByKey(tx.ledger, begun.key);
    const undo = closeOut(tx, record, intent);
    const expires_at = expiryOf(readConfig(repo), record.removed_at ?? now());
    const unmeasured = { bytes: null, problem: null, retry_at: null };
    const place = { path: entry.folder, repository: repo.commonDir };
    record.trash = { ...place, state: "whole", expires_at, undo, ...unmeasured };
    record.operation = null;
    tx.emit("worktree.remove.after", { ...eventOf(record), path: record.path });
    return record;
  });
}

async function undoRemoval(repo: Repository, begun: WorktreeRecord, cause: unknown): Promise<void> {
  const entry = Entry.at(repo, intentOf(begun).entry);
  await settleMoves(entry, begun);
  if (exists(entry.files)) {
    await moveTree(entry.filesMove("out", begun.path));
    await settleMoves(entry, begun);
  }
  const gitDir = entry.formerGitDir();
  if (gitDir && isRecordOf(gitDir, begun)) releaseRecord(gitDir);
  await destroyEntry(repo, entry);
  await repo.store.transact((tx) => {
    const record = recordByKey(tx.ledger, begun.key);
    record.operation = null;
    tx.emit("worktree.remove.failed", { ...eventOf(record), error: toWtaskError(cause).message });
  });
}

async function settleMoves(entry: Entry, { path }: WorktreeRecord): Promise<void> {
  if (!exists(entry.manifestPath)) return;
  const gitDir = entry.formerGitDir();
  await settleMove(entry.filesMove("in", path));
  await settleMove(entry.filesMove("out", path));
  if (gitDir) await settleMove(entry.gitDirMove("in", gitDir));
}

function intentOf({ operation }: WorktreeRecord): RemovalIntent {
  return intentSchema.parse(operation?.details);
}
