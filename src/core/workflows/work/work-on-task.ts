import type { LimitFunction } from "p-limit";
import { worktreeOfTask, type NeedsUser } from "../../model";
import type { Repository } from "../../repository";
import { cancelled, type Controls } from "../../shared";
import type { TaskRecord } from "../../store";
import type { AttemptReport } from "../compare-attempts";
import { setback, workInWorktree, type WorkResult, type WorktreeWork } from "./pipeline";
import type { WorkPlan } from "./plan";
import { freshenWorktree, makeWorktree } from "./prepare";
import { claimant, isOurs, letGoOfTask } from "./take-task";

export interface TaskOutcome {
  id: number;
  subject: string;
  /** `blocked`: a blocker was not completed. `taken`: another run or the user has it. */
  outcome:
    "completed" | "attempted" | "needs_user" | "blocked" | "passed_over" | "taken" | "stopped";
  worktree: string | null;
  /** Why it needs the user or was passed over, as a code and in words. */
  reason: string | null;
  message: string | null;
  waits_for: number[];
  summary: string | null;
  verified: boolean;
  /** Set if this run merged it. */
  merged: { target: string; commit: string } | null;
  /** Of all the agent's turns in the worktree. */
  seconds: number | null;
  cost_usd: number | null;
  /** If the run made attempts. The outcome is `attempted` if one passed, and waits to be chosen. */
  attempts?: AttemptReport[];
}

/** Takes one task, which the run holds, from its claim to its end. `before` is how it was found. */
export async function workOnTask(
  repo: Repository,
  before: TaskRecord,
  { plan, mergeQueue, onReady }: { plan: WorkPlan; mergeQueue: LimitFunction; onReady: () => void },
  controls: Controls,
): Promise<TaskOutcome> {
  const { id, status } = before;
  const admitMerge = (): void => {
    if (!isOurs(repo.store.ledger().tasks.find((task) => task.id === id))) throw cancelled();
  };
  let result: WorkResult;
  try {
    const record = worktreeOfTask(repo.store.ledger(), id);
    if (record) await freshenWorktree(repo, record, plan.integrate ?? false, controls);
    const key = record?.key ?? (await makeWorktree(repo, id, controls));
    onReady();
    const settings: WorktreeWork = {
      ...plan,
      starter: { owner: claimant() },
      anew: status === "pending" || !before.work,
      mergeQueue: plan.integrate ? mergeQueue : undefined,
      admitMerge,
    };
    result = await workInWorktree(repo, key, settings, controls);
  } catch (error) {
    result = { summary: null, verified: false, integration: null, ...setback(error, controls) };
  }
  const { outcome, why, summary, verified, integration } = result;
  const wasOurs = await letGoOfTask(repo, before, result);
  if (!wasOurs) return outcomeOf(repo, before, "taken");
  return {
    ...outcomeOf(repo, before, outcome === "done" ? "completed" : outcome, why),
    summary,
    verified: verified && outcome === "done",
    merged: integration?.commit ? { target: integration.target, commit: integration.commit } : null,
  };
}

export function outcomeOf(
  repo: Repository,
  { id, subject, summary }: TaskRecord,
  outcome: TaskOutcome["outcome"],
  why: NeedsUser | null = null,
): TaskOutcome {
  const record = worktreeOfTask(repo.store.ledger(), id);
  return {
    id,
    subject,
    outcome,
    worktree: record?.name ?? null,
    reason: why?.reason ?? null,
    message: why?.message ?? null,
    waits_for: [],
    summary,
    verified: false,
    merged: null,
    seconds: record?.last_turn?.total_seconds ?? null,
    cost_usd: record?.last_turn?.total_cost_usd ?? null,
  };
}
