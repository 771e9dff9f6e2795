import { basename, join } from "node:path";
import {
  listGitWorktrees,
  listRegistrations,
  readGitLink,
  readGitWorktree,
  readRegistration,
  type GitWorktree,
} from "../git";
import type { Repository } from "../repository";
import { operationKind } from "../shared";
import { newWorktreeRecord, type Ledger, type WorktreeRecord } from "../store";
import { canonical, exists, livenessOf, readTextIfPresent, samePath } from "../system";
import type { Health, WorktreeFacts } from "./facts";
import { followPrimary } from "./primary-checkout";

/** The file in git's record that holds our key. It follows a move, and dies with the worktree. */
export const KEY_FILE = "wtask-key";

export function readKey(gitDir: string): string | undefined {
  return readTextIfPresent(join(gitDir, KEY_FILE))?.trim();
}

/**
 * The main checkout, then the ledger's worktrees (removed ones too), then foreign ones.
 * Pass the ledger of a transaction; without one, an unreadable ledger counts as empty.
 */
export async function surveyWorktrees(repo: Repository, ledger?: Ledger): Promise<WorktreeFacts[]> {
  const before = ledger ?? repo.store.ledgerFile.read().ledger;
  const listed = await listGitWorktrees(repo.git);
  await followPrimary(repo, listed);
  const facts = reconcile(repo, listed, before);
  // Without the lock, an operation may have run between the readings and look like a fault.
  const after = ledger ?? repo.store.ledgerFile.read().ledger;
  if (after === before) return facts;
  const lasting = new Set(disagreements(reconcile(repo, listed, after)));
  return disagreements(facts).every((it) => lasting.has(it)) ? facts : surveyWorktrees(repo);
}

/**
 * A survey in which to find one worktree. For the key or the path of a sound one, it holds only
 * that, so that work in one worktree does not get slower with each other one.
 */
export async function surveyFor(
  repo: Repository,
  wanted: string,
  ledger?: Ledger,
): Promise<WorktreeFacts[]> {
  const record = (ledger ?? repo.store.ledgerFile.read().ledger).worktrees.find(
    ({ key, path, status }) => status !== "removed" && (key === wanted || path === wanted),
  );
  // A bare repository's primary checkout is found among all the worktrees.
  const facts = record && repo.mainPath && (await factsIfSound(repo, record).catch(() => null));
  return facts ? [facts] : surveyWorktrees(repo, ledger);
}

async function factsIfSound(
  repo: Repository,
  record: WorktreeRecord,
): Promise<WorktreeFacts | null> {
  const link = record.operation ? null : readGitLink(record.path);
  if (!link) return null;
  const { gitDir, path } = readRegistration(repo.commonDir, basename(link));
  if (path !== record.path || readKey(gitDir) !== record.key) return null;
  const entry = await readGitWorktree(repo.git, { gitDir, path });
  const facts = entry && factsOf(entry, gitDir, record);
  return facts?.health === "ok" && facts.path === path ? facts : null;
}

function disagreements(all: readonly WorktreeFacts[]): string[] {
  return all
    .filter(({ health, record }) => health !== "ok" || record.key === "")
    .map(({ health, record }) => `${health} ${record.key} ${record.path}`);
}

function reconcile(repo: Repository, listed: GitWorktree[], ledger: Ledger): WorktreeFacts[] {
  const [first, ...linked] = listed;
  const gitDirs = new Map(listRegistrations(repo.commonDir).map((it) => [it.path, it.gitDir]));
  const live = ledger.worktrees.filter((record) => record.status !== "removed");
  const byKey = new Map(live.map((record) => [record.key, record]));
  const registered = new Map<WorktreeRecord, WorktreeFacts>();
  const foreign: WorktreeFacts[] = [];

  for (const entry of linked) {
    const gitDir = gitDirs.get(entry.path) ?? null;
    const key = gitDir && readKey(gitDir);
    const record =
      byKey.get(key ?? "") ??
      // An operation may have been interrupted before it wrote the key.
      live.find(({ operation, path }) => operation && !key && samePath(path, entry.path));
    if (record && !registered.has(record)) registered.set(record, factsOf(entry, gitDir, record));
    else foreign.push(factsOf(entry, gitDir, blankRecord(entry.path, { foreign: true })));
  }

  const recorded = ledger.worktrees.map((record) => {
    const { path, head, branch } = record;
    const facts =
      registered.get(record) ?? factsOf({ path, head, branch, lock: null }, null, record);
    // The folder at its old path may belong to another worktree by now.
    if (facts.health === "broken" && !facts.gitDir && gitDirs.has(path)) facts.health = "missing";
    return facts;
  });
  const main = first && repo.mainPath ? [mainFacts(repo, { ...first, path: repo.mainPath })] : [];
  return [...main, ...recorded, ...foreign];
}

function factsOf(entry: GitWorktree, gitDir: string | null, record: WorktreeRecord): WorktreeFacts {
  const { operation } = record;
  const busyWith =
    operation?.holder && livenessOf(operation.holder) !== "dead"
      ? operationKind(operation.kind)
      : null;
  let health: Health = "ok";
  if (operation) health = busyWith ? "ok" : "partial";
  else if (record.status !== "removed") health = healthOnDisk(entry, gitDir);
  // Git keeps the path as registered, even once a folder above it has become a link.
  const path = gitDir && !operation && health === "ok" ? canonical(entry.path) : entry.path;
  return { ...entry, path, name: record.name, main: false, health, gitDir, busyWith, record };
}

function healthOnDisk({ path, lock }: GitWorktree, gitDir: string | null): Health {
  try {
    if (!exists(path)) return "missing";
    if (!gitDir || !samePath(readGitLink(path) ?? "", gitDir)) return "broken";
  } catch {
    return "broken";
  }
  // A killed `git worktree add` leaves this lock.
  return lock === "initializing" ? "partial" : "ok";
}

function mainFacts(repo: Repository, entry: GitWorktree): WorktreeFacts {
  const record = blankRecord(entry.path, { foreign: false });
  const health = exists(entry.path) ? "ok" : "missing";
  const { name } = record;
  return { ...entry, name, main: true, health, gitDir: repo.commonDir, busyWith: null, record };
}

function blankRecord(path: string, fields: { foreign: boolean }): WorktreeRecord {
  return newWorktreeRecord({ key: "", name: basename(path), path, status: "active", ...fields });
}
