import { join } from "node:path";
import { branchHeldBy, diffChanges, resolveCommit, updateRef } from "../git";
import { requireUsable, surveyWorktrees, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { failed, refused, t, toWtaskError } from "../shared";
import { exists, withLock } from "../system";
import { fileList } from "./file-list";
import { requireNothingHidden } from "./hidden-content";
import { moveFiles, obstaclesTo, pathsOf, takeBackIn } from "./move-files";
import { requireNothingPaused } from "./uncommitted";

/** The move of a target from one commit to another. */
export interface Landing {
  target: string;
  from: string;
  to: string;
}

/**
 * Moves the target, and its files wherever it is checked out. The files go first: if the branch
 * did, a crash would leave a checkout whose next commit silently reverts the work.
 */
export function land(
  repo: Repository,
  landing: Landing,
  { reason, recordIntent }: { reason: string; recordIntent: () => Promise<void> },
): Promise<void> {
  const { target, from, to } = landing;
  return withLandingLock(repo, async () => {
    const checkouts = await checkLanding(repo, landing);
    await recordIntent();
    try {
      for (const { path } of checkouts) {
        await moveFiles(repo.git.inCheckout(path), landing);
      }
      // Run where it is checked out, git also notes the move in that HEAD's reflog.
      const git = checkouts[0] ? repo.git.inCheckout(checkouts[0].path) : repo.git;
      await updateRef(git, { name: `refs/heads/${target}`, commit: to, expected: from, reason });
    } catch (error) {
      await takeBackFiles(repo, landing).catch((cause: unknown) => {
        throw failed(
          "landing_stuck",
          t(
            "{0} has not moved, but its files could not be put back: {1}",
            target,
            toWtaskError(cause).message,
          ),
          { hint: "wtask doctor --fix", cause },
        );
      });
      await requireUnmoved(repo, landing);
      throw error;
    }
  });
}

export function withLandingLock<T>(repo: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(join(repo.store.folder, "landing-lock"), work);
}

/** Throws unless the landing would overwrite nothing. Returns the target's checkouts. */
export async function checkLanding(repo: Repository, landing: Landing): Promise<WorktreeFacts[]> {
  const [checkouts, changes] = await Promise.all([
    checkoutsOf(repo, landing.target),
    diffChanges(repo.git, landing.from, landing.to),
    requireUnmoved(repo, landing),
  ]);
  for (const checkout of checkouts) {
    const status = await requireNothingPaused(repo, requireUsable(checkout));
    const files = obstaclesTo(changes, checkout.path, status);
    if (files.length > 0) {
      throw refused(
        "files_in_the_way",
        t(
          "Merging would overwrite these files in {0}. Commit or move them first:\n{1}",
          checkout.path,
          fileList(files),
        ),
        { details: { files, path: checkout.path } },
      );
    }
    await requireNothingHidden(repo.git.inCheckout(checkout.path), () => pathsOf(changes));
  }
  return checkouts;
}

/** Undoes whatever a landing wrote before the branch could move. A file that was edited since stays. */
export async function takeBackFiles(
  repo: Repository,
  { target, from, to }: Landing,
): Promise<void> {
  for (const { path, branch, head } of await checkoutsOf(repo, target)) {
    if (branch === target && head && exists(path))
      await takeBackIn(repo, { path, head }, { from, to });
  }
}

/** Also those where a rebase or a bisect has left the branch for a while. */
export async function checkoutsOf(repo: Repository, target: string): Promise<WorktreeFacts[]> {
  return (await surveyWorktrees(repo)).filter((it) => it.gitDir && branchHeldBy(it) === target);
}

async function requireUnmoved(repo: Repository, { target, from }: Landing): Promise<void> {
  if ((await resolveCommit(repo.git, `refs/heads/${target}`)) === from) return;
  throw refused(
    "target_moved",
    t("{0} has moved in the meantime, and was left as it is. Merge again.", target),
  );
}
