import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import {
  addWorktree,
  branchHeldBy,
  listRegistrations,
  readGitSettings,
  relink,
  resolveCommit,
  type NewWorktree,
} from "../git";
import { readKey, surveyWorktrees, writeKey, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { exists, uniqueKey } from "../system";

/** Gives git a record of a folder that it has forgotten. No file in the folder changes. */
export async function registerAgain(
  repo: Repository,
  facts: WorktreeFacts,
  folder: string,
): Promise<void> {
  const { key } = facts.record;
  // Git passes over a record that has only lost its link back, and that one still has the index.
  const survivor = listRegistrations(repo.commonDir).find(
    ({ gitDir }) => readKey(gitDir) === key && exists(join(gitDir, "HEAD")),
  );
  if (survivor) return relink(repo, folder, survivor.gitDir);

  // The record is made for an empty folder, and pointed at ours once it has an index.
  const scratch = join(repo.store.folder, `repair.${uniqueKey()}.tmp`);
  const standIn = join(scratch, basename(folder));
  try {
    const gitDir = await addWorktree(repo, {
      drafts: repo.store.folder,
      path: standIn,
      head: await headOf(repo, facts),
      settings: (await readGitSettings(repo)).values,
      furnish: (record) => {
        if (key) writeKey(record, key);
      },
    });
    await repo.git.inCheckout(standIn).run(["read-tree", "HEAD"]);
    await relink(repo, folder, gitDir);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Its branch if that is free, else the commit that it was last seen at. */
async function headOf(
  repo: Repository,
  { branch, head }: WorktreeFacts,
): Promise<NewWorktree["head"]> {
  const tip = branch && (await resolveCommit(repo.git, `refs/heads/${branch}`));
  const taken = (await surveyWorktrees(repo)).some(
    (it) => it.gitDir && branchHeldBy(it) === branch,
  );
  if (branch && tip && !taken) return { branch };
  const commit = tip ?? (head && (await resolveCommit(repo.git, head)));
  return { commit: commit ?? (await repo.git.text(["rev-parse", "--verify", "HEAD"])) };
}
