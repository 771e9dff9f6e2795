import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { resolveCommit } from "../git/rev-parse";
import { listGitWorktrees } from "../git/worktree";
import { listRegistrations, readGitLink } from "../git/worktree-links";
import type { Repository } from "../repository";
import { failed } from "../shared/errors";
import { exists, uniqueKey } from "../shared/files";
import { t } from "../shared/text";
import { writeKey } from "../worktrees/records";
import type { WorktreeFacts } from "../worktrees/survey";
import { relink } from "./relink";
import { keyIn } from "./whereabouts";

/** Gives git a record of a folder that it has forgotten. No file in the folder changes. */
export async function registerAgain(
  repo: Repository,
  facts: WorktreeFacts,
  folder: string,
): Promise<void> {
  const { key } = facts.record;
  // Git passes over a record that has only lost its link back, and that one still has the index.
  const survivor = listRegistrations(repo.commonDir).find(
    ({ gitDir }) => keyIn(gitDir) === key && exists(join(gitDir, "HEAD")),
  );
  if (survivor) return relink(repo, folder, survivor.gitDir);

  // Git registers only an empty folder, so it gets one, and its record is then pointed at ours.
  const scratch = join(repo.store.folder, `repair.${uniqueKey()}.tmp`);
  const standIn = join(scratch, basename(folder));
  try {
    await repo.git.run([
      "worktree",
      "add",
      "--no-checkout",
      ...(await start(repo, facts, standIn)),
    ]);
    const gitDir = readGitLink(standIn);
    if (!gitDir) throw failed("not_registered", t("Git did not register {0}.", folder));
    writeKey(gitDir, key);
    await repo.git.inCheckout(standIn).run(["read-tree", "HEAD"]);
    await relink(repo, folder, gitDir);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Its branch if that is free, else the commit that it was last seen at. */
async function start(repo: Repository, facts: WorktreeFacts, path: string): Promise<string[]> {
  const { branch, head } = facts;
  const tip = branch && (await resolveCommit(repo.git, `refs/heads/${branch}`));
  const taken = (await listGitWorktrees(repo.git)).some((other) => other.branch === branch);
  if (branch && tip && !taken) return ["--", path, branch];
  return ["--detach", "--", path, tip ?? (head && (await resolveCommit(repo.git, head))) ?? "HEAD"];
}
