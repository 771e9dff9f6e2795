import { deleteUntouchedBranch } from "../branches";
import { readConfig } from "../config";
import { describeWorktrees, surveyWorktrees, targetBranches, type Worktree } from "../model";
import { plan as planRemovals } from "../removal";
import type { Repository } from "../repository";
import { now, SECONDS_PER_DAY, t, toWtaskError, type Controls } from "../shared";
import {
  entryOf,
  removeEach,
  sentencesOf,
  type Candidate,
  type CleanupResult,
} from "./cleanup-entry";
import { lastUse } from "./last-use";

export interface SweepOptions {
  /** Default: the configured `sweepAfterDays`. */
  olderThanDays?: number;
  dryRun?: boolean;
}

/** Removes our own idle ephemeral worktrees whose verdict is empty. Any doubt skips one. */
export async function sweep(
  repo: Repository,
  { olderThanDays, dryRun }: SweepOptions = {},
  controls: Controls = {},
): Promise<CleanupResult> {
  const idleSince = now() - (olderThanDays ?? readConfig(repo).sweepAfterDays) * SECONDS_PER_DAY;
  const all = await surveyWorktrees(repo, repo.store.ledger());
  const ephemeral = all.filter(
    ({ record }) => record.ephemeral && !record.foreign && record.status !== "removed",
  );
  const targets = await targetBranches(repo, all);
  const candidates: Candidate[] = [];
  for (const worktree of await describeWorktrees(repo, ephemeral)) {
    candidates.push(
      await judge(repo, worktree, idleSince, targets).catch((error: unknown) => ({
        entry: entryOf(worktree, toWtaskError(error).message, null),
        plan: null,
      })),
    );
  }
  const options = dryRun ? null : { automatic: true, reason: "It was temporary and idle." };
  const result = await removeEach(repo, candidates, options, controls);
  const swept = new Set(result.removed.map(({ key }) => key));
  for (const { record } of ephemeral)
    if (swept.has(record.key)) await deleteUntouchedBranch(repo, record);
  return result;
}

async function judge(
  repo: Repository,
  worktree: Worktree,
  idleSince: number,
  targets: ReadonlySet<string>,
): Promise<Candidate> {
  const used = await lastUse(repo, worktree);
  const stays = (reason: string): Candidate => ({
    entry: entryOf(worktree, reason, used),
    plan: null,
  });
  if (worktree.status === "kept") return stays(t("You chose to keep it."));
  if (worktree.used_by.some(({ kind }) => kind === "server"))
    return stays(t("A server is running in it."));
  if (used === null || used > idleSince) return stays(t("It has not been idle for long enough."));
  if (worktree.health !== "ok") return stays(t("It needs repair."));
  if (targets.has(worktree.branch ?? "")) return stays(t("Other work is meant for its branch."));

  const [plan] = await planRemovals(repo, [worktree.key ?? worktree.path], { thorough: true });
  if (!plan) return stays(t("It needs repair."));
  const { blocks, at_risk, noted } = plan.verdict;
  const findings = [...blocks, ...at_risk, ...noted];
  if (findings.length > 0) return stays(sentencesOf(findings));
  if (plan.unfinished_task) return stays(t("Task #{0} is not finished.", plan.unfinished_task.id));
  return { entry: entryOf(worktree, t("It is idle and holds nothing."), used), plan };
}
