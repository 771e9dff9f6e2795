import { plan as planRemovals } from "../removal/plan";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { refused } from "../shared/errors";
import { t } from "../shared/text";
import { findLive } from "../worktrees/find";
import { surveyWorktrees, type WorktreeFacts } from "../worktrees/survey";
import { entryOf, removeEach, sentencesOf } from "./cleanup-entry";
import type { Candidate, CleanupResult } from "./cleanup-entry";
import { lastUse } from "./last-use";
import { folderOf } from "./repair";

export interface PruneOptions {
  /** Default: every worktree whose folder is missing. */
  names?: readonly string[];
  apply?: boolean;
}

/** Unregisters missing worktrees one at a time, each with git's record of it kept in the trash. */
export async function prune(
  repo: Repository,
  { names, apply }: PruneOptions = {},
  controls: Controls = {},
): Promise<CleanupResult> {
  const all = await surveyWorktrees(repo, repo.store.ledger());
  const missing = names?.map((name) => findLive(repo, all, name)) ?? all.filter(isMissing);
  const present = missing.find((facts) => !isMissing(facts));
  if (present) {
    throw refused("folder_present", t('The folder of "{0}" is still there.', present.name));
  }
  const candidates: Candidate[] = [];
  for (const facts of missing) {
    const moved = folderOf(repo, all, facts);
    for (const plan of await planRemovals(repo, [facts.record.key || facts.path])) {
      const { worktree, verdict } = plan;
      const objection = moved
        ? t("It was moved to {0}. Repair it instead.", moved)
        : sentencesOf([...verdict.blocks, ...verdict.at_risk]);
      const reason = objection || t("Its folder is missing: {0}", worktree.path);
      const entry = entryOf(worktree, reason, await lastUse(repo, worktree));
      candidates.push({ entry, plan: objection ? null : plan });
    }
  }
  const options = { task: "release", reason: "Its folder was missing." } as const;
  return removeEach(repo, candidates, apply ? options : null, controls);
}

function isMissing({ main, health }: WorktreeFacts): boolean {
  return !main && health === "missing";
}
