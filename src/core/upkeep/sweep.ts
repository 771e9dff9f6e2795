import { readConfig } from "../config/read-config";
import { deleteRef } from "../git/refs";
import { resolveCommit } from "../git/rev-parse";
import { plan as planRemovals } from "../removal/plan";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { toWtaskError } from "../shared/errors";
import { t } from "../shared/text";
import { now, SECONDS_PER_DAY } from "../shared/time";
import { eventOf } from "../worktrees/records";
import { surveyWorktrees } from "../worktrees/survey";
import { describeWorktrees, type Worktree } from "../worktrees/worktree";
import { entryOf, removeEach, sentencesOf } from "./cleanup-entry";
import type { Candidate, CleanupResult } from "./cleanup-entry";
import { lastUse } from "./last-use";
import { continuesItsBase } from "./own-commits";
import { targetBranches } from "./target-branches";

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
  const options = dryRun ? null : { automatic: true, reason: t("It was temporary and idle.") };
  const result = await removeEach(repo, candidates, options, controls);
  for (const { key } of result.removed) await deleteUntouchedBranch(repo, key);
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
  if (used === null || used > idleSince) return stays(t("It has not been idle for long enough."));
  if (worktree.health !== "ok") return stays(t("It needs repair."));
  if (targets.has(worktree.branch ?? "")) return stays(t("Other work is meant for its branch."));

  const [plan] = await planRemovals(repo, [worktree.key ?? worktree.path]);
  if (!plan) return stays(t("It needs repair."));
  const { blocks, at_risk, noted } = plan.verdict;
  const findings = [...blocks, ...at_risk, ...noted];
  if (findings.length > 0) return stays(sentencesOf(findings));
  if (plan.unfinished_task) return stays(t("Task #{0} is not finished.", plan.unfinished_task.id));
  return { entry: entryOf(worktree, t("It is idle and holds nothing."), used), plan };
}

/** Only a branch that we made and that is still at its base. A restore makes it again. */
function deleteUntouchedBranch(repo: Repository, key: string | null): Promise<void> {
  return repo.store.transact(async (tx) => {
    const all = await surveyWorktrees(repo, tx.ledger);
    const record = tx.ledger.worktrees.find((it) => it.key === key);
    if (!record?.branch || !record.base || continuesItsBase(record)) return;
    const { branch, base } = record;
    const ref = `refs/heads/${branch}`;
    if (all.some((facts) => facts.gitDir && facts.branch === branch)) return;
    if ((await resolveCommit(repo.git, ref)) !== base.commit) return;
    await deleteRef(repo.git, ref, base.commit);
    tx.emit("branch.deleted", { ...eventOf(record), branch, commit: base.commit });
  });
}
