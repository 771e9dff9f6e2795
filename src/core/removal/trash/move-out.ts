import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import { registerAgain } from "../../checkout";
import { recordLocks, writeGitLink } from "../../git";
import { findLive, firstFreeName, folderFor, recordByKey, surveyWorktrees } from "../../model";
import type { Repository } from "../../repository";
import { t, toWtaskError } from "../../shared";
import type { WorktreeRecord } from "../../store";
import {
  exists,
  ifPresent,
  moveTree,
  settleMove,
  slashed,
  toText,
  type RawPath,
} from "../../system";
import { returnBranch } from "./branch";
import { checkOutAbsent } from "./check-out";
import type { Entry, Manifest } from "./entry";
import { mendLinks, readdress } from "./links";
import { isRecordOf } from "./move-in";
import { returnObjects } from "./objects";
import { findRewrite } from "./rewrite";
import { salvageRecord } from "./salvage";
import { readShedList, refill } from "./shed";

/** How a restored worktree differs from the one that was removed. */
export interface Shortfall {
  /** The folders that lost packages or caches, which setup can make again. */
  shed: string[];
  /** The changed or unexplained files in those folders, which are back. */
  kept: string[];
  /** A sentence for each other thing that has not come back as it was. */
  lost: string[];
}

const intentSchema = z.object({
  git_dir: z.string(),
  branch: z.nullable(z.string()),
  /** The record's fields while it was in the trash. */
  was: z.object({ name: z.string(), path: z.string(), task_id: z.nullable(z.number()) }),
  /** The folder was gone before the removal, and is to be checked out anew. */
  check_out: z._default(z.boolean(), false),
});

export type RestoreIntent = z.infer<typeof intentSchema>;

export function intentOf({ operation }: WorktreeRecord): RestoreIntent {
  return intentSchema.parse(operation?.details);
}

export function freeGitDir(repo: Repository, wanted: string): string {
  const at = (id: string): string => join(repo.commonDir, "worktrees", id);
  return at(firstFreeName(basename(wanted), (id) => exists(at(id))));
}

/** Every step is safe to repeat. */
export async function moveOut(
  repo: Repository,
  entry: Entry,
  record: WorktreeRecord,
): Promise<Shortfall> {
  const { path } = record;
  const { git_dir, check_out } = intentOf(record);
  const manifest = entry.readManifest();
  await settleMove(entry.filesMove("out", path));
  await settleMove(entry.gitDirMove("out", git_dir));
  await returnObjects(repo, entry);
  const unfilled = await refill(repo, entry);

  if (exists(entry.files)) {
    mkdirSync(dirname(path), { recursive: true });
    ifPresent(() => rmdirSync(path));
    await moveTree(entry.filesMove("out", path));
    await settleMove(entry.filesMove("out", path));
  }
  if (check_out) mkdirSync(path, { recursive: true });
  const gitDir = exists(entry.gitDir) ? await moveRecordOut(repo, entry, record) : git_dir;
  const lost: string[] = [];
  if (manifest.git_dir && isRecordOf(gitDir, record)) {
    lost.push(...(await reconnect(repo, entry, { record, manifest, gitDir })));
  } else if (check_out) {
    await repo.store.locked(async () => {
      await registerAgain(repo, findLive(repo, await surveyWorktrees(repo), record.key), path);
    });
  }
  if (check_out || unfilled.length > 0) lost.push(...(await fillGaps(repo, record, unfilled)));

  // Files that were written anew would otherwise be hashed again by every status.
  // A sparse index is left alone, as writing it can change its flags.
  const isSparse = exists(join(gitDir, "info", "sparse-checkout"));
  if (isRecordOf(gitDir, record) && exists(entry.shedList) && !isSparse) {
    const refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
    await repo.git.inCheckout(path).run(refresh, { expect: [0, 1, 128] });
  }
  const { folders: shed, kept } = readShedList(entry);
  rmSync(entry.manifestPath);
  return { shed, kept, lost };
}

/** Returns where git's record now is. */
async function moveRecordOut(
  repo: Repository,
  entry: Entry,
  record: WorktreeRecord,
): Promise<string> {
  const { git_dir } = intentOf(record);
  const gitDir = exists(git_dir) ? await rechooseGitDir(repo, record) : git_dir;
  readdress(entry, record.path, gitDir);
  // Whichever git held a lock when the folder moved has long ended.
  for (const lock of recordLocks(entry.gitDir)) rmSync(lock);
  await moveTree(entry.gitDirMove("out", gitDir));
  await settleMove(entry.gitDirMove("out", gitDir));
  return gitDir;
}

function rechooseGitDir(repo: Repository, begun: WorktreeRecord): Promise<string> {
  return repo.store.transact(({ ledger }) => {
    const gitDir = freeGitDir(repo, folderFor(basename(begun.path)).replace(/[^\w+-]/g, "-"));
    const { operation } = recordByKey(ledger, begun.key);
    if (operation) operation.details.git_dir = gitDir;
    return gitDir;
  });
}

/** Ties the record to its folder, its branch and today's history. Returns what was lost. */
async function reconnect(
  repo: Repository,
  entry: Entry,
  { record, manifest, gitDir }: { record: WorktreeRecord; manifest: Manifest; gitDir: string },
): Promise<string[]> {
  const { path } = record;
  const intent = intentOf(record);
  if (intent.check_out) writeGitLink(path, `gitdir: ${slashed(gitDir)}\n`);
  await mendLinks(repo, manifest, { path, gitDir });
  const rewrite = await findRewrite(repo, entry, manifest);
  const { branch } = rewrite ?? manifest;
  if (branch && intent.branch) {
    const old = { ...branch, settings: manifest.branch_settings };
    await returnBranch(repo, gitDir, old, intent.branch);
  }
  return rewrite ? salvageRecord(repo.git.inGitDir(gitDir), rewrite) : [];
}

/** Checks out what the trash could not give, as far as git has it. Returns what was lost. */
async function fillGaps(
  repo: Repository,
  record: WorktreeRecord,
  unfilled: RawPath[],
): Promise<string[]> {
  const { check_out } = intentOf(record);
  const names = unfilled.map(toText).join(", ");
  const gap = check_out
    ? t("Its folder was gone before the removal, so only committed and staged files are back.")
    : t("Git no longer has the content that these files had: {0}", names);
  try {
    await checkOutAbsent(repo.git.inCheckout(record.path), check_out ? undefined : unfilled);
    return [gap];
  } catch (error) {
    return [gap, toWtaskError(error).message];
  }
}
