import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { plan as planRemovals, type RemovalPlan } from "../removal/plan";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { t } from "../shared/text";
import { surveyWorktrees } from "../worktrees/survey";
import { entryOf, removeEach, sentencesOf } from "./cleanup-entry";
import type { CleanupEntry, CleanupResult } from "./cleanup-entry";
import { integratedStates, type IntegratedState } from "./integrated";
import { lastUse } from "./last-use";
import { targetBranches } from "./target-branches";

export interface RatedEntry extends CleanupEntry {
  /** Only a `finished` one goes without being chosen. A `safe` one would lose nothing either. */
  standing: "finished" | "safe" | "at_risk" | "blocked";
  integrated: boolean;
}

/** Every worktree with the reason that it can or cannot go, the longest unused first. */
export async function surveyCleanup(repo: Repository): Promise<RatedEntry[]> {
  return (await rateAll(repo)).map(({ entry }) => entry);
}

/** Removes our own worktrees whose work is integrated, and completes their tasks. */
export async function clean(
  repo: Repository,
  { apply = false }: { apply?: boolean } = {},
  controls: Controls = {},
): Promise<CleanupResult> {
  const candidates = (await rateAll(repo)).map(({ entry, plan }) => ({
    entry,
    plan: entry.standing === "finished" ? plan : null,
  }));
  return removeEach(repo, candidates, apply ? { task: "complete" } : null, controls);
}

async function rateAll(repo: Repository): Promise<{ entry: RatedEntry; plan: RemovalPlan }[]> {
  const all = await surveyWorktrees(repo, repo.store.ledger());
  const names = all
    .filter(({ main, record }) => !main && record.status !== "removed")
    .map(({ record, path }) => record.key || path);
  const [plans, targets] = await Promise.all([
    planRemovals(repo, names),
    targetBranches(repo, all),
  ]);
  const states = await integratedStates(
    repo,
    plans.map(({ worktree }) => worktree),
  );
  const rated = await pLimit(availableParallelism()).map(plans, async (plan, index) => {
    const { worktree, verdict } = plan;
    const isTarget = targets.has(worktree.branch ?? "");
    const [standing, reason] = rate(plan, states[index] ?? null, isTarget);
    const entry = entryOf(worktree, reason, await lastUse(repo, worktree, verdict));
    return { plan, entry: { ...entry, standing, integrated: verdict.integrated && !isTarget } };
  });
  return rated.sort((a, b) => (a.entry.last_used_at ?? 0) - (b.entry.last_used_at ?? 0));
}

function rate(
  { worktree, verdict }: RemovalPlan,
  integration: IntegratedState | null,
  isTarget: boolean,
): [RatedEntry["standing"], string] {
  if (verdict.blocks.length > 0) return ["blocked", sentencesOf(verdict.blocks)];
  if (verdict.at_risk.length > 0) return ["at_risk", sentencesOf(verdict.at_risk)];
  if (worktree.health !== "ok") return ["safe", t("Its folder is missing.")];
  if (isTarget) return ["safe", t("Other work is meant for its branch.")];
  if (!integration) return ["safe", t("Whether its work is merged is not known.")];
  if (integration.state === "new") return ["safe", t("It has no commits of its own yet.")];
  if (integration.state === "unmerged") {
    const { commits } = integration;
    const reason =
      commits === 1
        ? t("1 commit is not merged. Its branch keeps it.")
        : t("{0} commits are not merged. Its branch keeps them.", commits);
    return ["safe", reason];
  }
  const into = integration.into ?? "";
  if (worktree.foreign) return ["safe", t("Merged into {0}, but another tool made it.", into)];
  return ["finished", t("Merged into {0}.", into)];
}
