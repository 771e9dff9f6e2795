import { findLive, surveyWorktrees, type WorktreeFacts } from "../model";
import { discardCommand, hasLostFolder, plan as planRemovals, type RemovalPlan } from "../removal";
import type { Repository } from "../repository";
import { refused, t, type Controls } from "../shared";
import {
  entryOf,
  removeEach,
  sentencesOf,
  type Candidate,
  type CleanupResult,
} from "./cleanup-entry";
import { lastUse } from "./last-use";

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
  const isMissing = (facts: WorktreeFacts): boolean => hasLostFolder(repo, all, facts);
  const missing = names?.map((name) => findLive(repo, all, name)) ?? all.filter(isMissing);
  const present = missing.find((facts) => !isMissing(facts));
  if (present) {
    throw refused("folder_present", t('The folder of "{0}" is still there.', present.name));
  }
  const candidates: Candidate[] = [];
  for (const facts of missing) {
    for (const plan of await planRemovals(repo, [facts.record.key || facts.path])) {
      const { worktree } = plan;
      const objection = objectionTo(plan);
      const reason = objection || t("Its folder is missing: {0}", worktree.path);
      const entry = entryOf(worktree, reason, await lastUse(repo, worktree));
      candidates.push({ entry, plan: objection ? null : plan });
    }
  }
  const options = { discard: true, task: "release", reason: "Its folder was missing." } as const;
  return removeEach(repo, candidates, apply ? options : null, controls);
}

/** That its folder is missing is what pruning approves, and nothing else is. */
function objectionTo({ worktree, verdict }: RemovalPlan): string {
  const work = verdict.at_risk.filter(({ kind }) => kind !== "folder_missing");
  if (verdict.blocks.length > 0 || work.length === 0) return sentencesOf(verdict.blocks);
  return t("{0} To move that to the trash: {1}", sentencesOf(work), discardCommand(worktree));
}
