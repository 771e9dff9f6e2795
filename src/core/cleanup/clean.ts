import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { deleteMergedBranch } from "../branches";
import { integratedStates, type IntegratedState } from "../merged";
import { surveyWorktrees, targetBranches, taskOfWorktree, type WorktreeFacts } from "../model";
import { plan as planRemovals, type RemovalPlan } from "../removal";
import type { Repository } from "../repository";
import { refused, t, type Controls } from "../shared";
import type { Ledger, WorktreeRecord } from "../store";
import { samePath } from "../system";
import {
  entryOf,
  removeEach,
  sentencesOf,
  type CleanupEntry,
  type CleanupResult,
} from "./cleanup-entry";
import { lastUse } from "./last-use";

export interface RatedEntry extends CleanupEntry {
  /** Only a `finished` one goes without being chosen. A `safe` one would lose nothing either. */
  standing: "finished" | "safe" | "at_risk" | "blocked";
  integrated: boolean;
  /** The unfinished task that removing it completes. */
  completes_task: number | null;
}

/** Every worktree with the reason that it can or cannot go, the longest unused first. */
export async function surveyCleanup(repo: Repository): Promise<RatedEntry[]> {
  return (await rateAll(repo)).map(({ entry }) => entry);
}

/** Removes our own worktrees whose work is integrated, and completes their tasks. */
export async function clean(
  repo: Repository,
  { apply = false, deleteBranches = false }: { apply?: boolean; deleteBranches?: boolean } = {},
  controls: Controls = {},
): Promise<CleanupResult> {
  const candidates = (await rateAll(repo)).map(({ entry, plan }) => ({
    entry,
    plan: entry.standing === "finished" ? plan : null,
  }));
  const guard = (ledger: Ledger, { name, path, head, record }: WorktreeFacts): void => {
    const rated = candidates.find(({ entry }) => entry.path === path)?.plan;
    const task = taskOfWorktree(ledger, record);
    const isClaimed = task && task.status !== "completed" && task.owner !== null;
    const isSame = rated?.worktree.head === head && rated.worktree.task_id === record.task_id;
    if (isSame && !isClaimed && !keptFor(record)) return;
    throw refused("worktree_changed", t('"{0}" changed while it was checked. Try again.', name));
  };
  const options = apply ? ({ task: "complete", guard } as const) : null;
  const result = await removeEach(repo, candidates, options, controls);
  if (!deleteBranches) return result;
  const deleted_branches: string[] = [];
  for (const entry of result.removed) {
    const branch = await deleteMergedBranch(repo, entry);
    if (branch !== null) deleted_branches.push(branch);
  }
  return { ...result, deleted_branches };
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
    const [standing, reason] = rate(repo, plan, states[index] ?? null, isTarget);
    const entry = entryOf(worktree, reason, await lastUse(repo, worktree, verdict));
    const integrated = verdict.integrated && !isTarget;
    const completes_task = (integrated && plan.unfinished_task?.id) || null;
    return { plan, entry: { ...entry, standing, integrated, completes_task } };
  });
  return rated.sort((a, b) => (a.entry.last_used_at ?? 0) - (b.entry.last_used_at ?? 0));
}

function rate(
  repo: Repository,
  { worktree, verdict, unfinished_task: task }: RemovalPlan,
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
  const held = whyItStays(repo, { worktree, verdict, unfinished_task: task }, into);
  if (held) return ["safe", held];
  if (!task) return ["finished", t("Merged into {0}.", into)];
  return [
    "finished",
    t('Merged into {0}. Removing it completes task #{1} "{2}".', into, task.id, task.subject),
  ];
}

/** Merged work does not mean that nobody needs the worktree. */
function whyItStays(
  repo: Repository,
  { worktree, verdict, unfinished_task: task }: Omit<RemovalPlan, "unknown_folders">,
  into: string,
): string | null {
  // An agent that lands its work step by step has a merged, clean worktree between the steps.
  if (task?.owner)
    return t("Merged into {0}, but {1} has claimed task #{2}.", into, task.owner, task.id);
  const reason = keptFor(worktree);
  if (reason) return t("Merged into {0}, but it is kept: {1}", into, reason);
  if (samePath(repo.currentPath ?? "", worktree.path))
    return t("Merged into {0}, but you are in it.", into);
  const isOpen = verdict.noted.some(({ kind }) => kind === "window");
  return isOpen ? t("Merged into {0}, but it is open in a window.", into) : null;
}

function keptFor({ closeout }: Pick<WorktreeRecord, "closeout">): string | null {
  return closeout?.action === "keep" ? closeout.reason : null;
}
