import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { registerAgain } from "../checkout";
import { readGitLink, relink } from "../git";
import {
  describeWorktrees,
  eventOf,
  findLive,
  folderOf,
  isFolderOf,
  mayBeItsOwn,
  recordOf,
  requireUsable,
  surveyWorktrees,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { repairAttribution } from "../setup";
import { invalid, refused, t } from "../shared";
import type { Transaction } from "../store";
import { canonical, exists, ifPresent, samePath } from "../system";

export interface RepairResult {
  repaired: Worktree[];
  /** Missing or broken ones whose folder was not found. */
  remaining: Worktree[];
}

/**
 * Reconnects every worktree whose folder can be found, or only the one that is now at `path`.
 * With a name, the folder must be that worktree's.
 */
export async function repair(
  repo: Repository,
  path?: string,
  name?: string,
): Promise<RepairResult> {
  const repaired = await repo.store.transact(async (tx) => {
    const all = await surveyWorktrees(repo, tx.ledger);
    const folder = path === undefined ? undefined : canonical(resolve(repo.openedFrom, path));
    if (folder && name) requireFolderOf(findLive(repo, all, name), folder);
    const found = folder
      ? ownerOf(repo, all, folder).map((facts) => ({ facts, folder }))
      : all.filter(isDisconnected).map((facts) => ({ facts, folder: folderOf(repo, all, facts) }));
    const paths: string[] = [];
    for (const { facts, folder } of found) {
      if (!folder) continue;
      await reconnect(repo, tx, facts, folder);
      paths.push(folder);
    }
    return paths;
  });
  const all = (await surveyWorktrees(repo)).filter(({ record }) => record.status !== "removed");
  const mended = all.filter(({ health, path }) => health === "ok" && repaired.includes(path));
  for (const facts of mended) await repairAttribution(repo, requireUsable(facts));
  return {
    repaired: await describeWorktrees(repo, mended),
    remaining: await describeWorktrees(repo, all.filter(isDisconnected)),
  };
}

export function isDisconnected({ main, health }: WorktreeFacts): boolean {
  return !main && (health === "missing" || health === "broken");
}

function requireFolderOf(facts: WorktreeFacts, folder: string): void {
  if (isFolderOf(facts, folder) || (samePath(facts.path, folder) && mayBeItsOwn(folder))) return;
  throw invalid("not_a_worktree", t('{0} is not the folder of "{1}".', folder, facts.name));
}

/** Empty if the folder needs no repair. */
function ownerOf(repo: Repository, all: readonly WorktreeFacts[], folder: string): WorktreeFacts[] {
  if (!ifPresent(() => statSync(folder))?.isDirectory()) {
    throw invalid("folder_missing", t("The folder {0} does not exist.", folder));
  }
  const live = all.filter(({ record }) => record.status !== "removed");
  const here = live.filter(({ path }) => samePath(path, folder));
  if (here.some(({ health }) => health === "ok")) return [];
  const owner = live.find((facts) => !facts.main && isFolderOf(facts, folder)) ?? here[0];
  const pruned = !owner && prunedOwnerOf(repo, all, folder);
  if (pruned) return [pruned];
  if (!owner || !(isFolderOf(owner, folder) || mayBeItsOwn(folder))) {
    throw invalid("not_a_worktree", t("{0} is not a worktree of this repository.", folder));
  }
  if (owner.health === "ok") {
    throw refused(
      "worktree_copied",
      t('{0} is a copy of "{1}", which is still at {2}.', folder, owner.name, owner.path),
    );
  }
  if (!isDisconnected(owner)) {
    throw refused("worktree_unhealthy", t('An operation on "{0}" was interrupted.', owner.name), {
      hint: "wtask doctor --fix",
    });
  }
  return [owner];
}

/** One that was removed while its folder was away. That folder becomes a worktree of its own. */
function prunedOwnerOf(
  { commonDir }: Repository,
  all: readonly WorktreeFacts[],
  folder: string,
): WorktreeFacts | undefined {
  const link = readGitLink(folder);
  if (!link || exists(link) || !samePath(dirname(link), join(commonDir, "worktrees")))
    return undefined;
  const removed = all.findLast((it) => it.record.status === "removed" && isFolderOf(it, folder));
  return removed && { ...removed, record: { ...removed.record, key: "", task_id: null } };
}

async function reconnect(
  repo: Repository,
  tx: Transaction,
  facts: WorktreeFacts,
  folder: string,
): Promise<void> {
  if (facts.gitDir) await relink(repo, folder, facts.gitDir);
  else await registerAgain(repo, facts, folder);
  if (facts.record.key) recordOf(tx, { ...facts, path: folder });
  tx.emit("worktree.repair", { ...eventOf(facts.record), from: facts.path, to: folder });
  tx.save();
}
