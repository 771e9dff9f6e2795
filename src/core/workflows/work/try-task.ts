import type { LimitFunction } from "p-limit";
import { attemptsOf, findTask, worktreeOfTask } from "../../model";
import type { Repository } from "../../repository";
import { cancelled, now, t, type Controls } from "../../shared";
import type { TaskRecord } from "../../store";
import { compareAttempts } from "../compare-attempts";
import { createReady } from "../create-ready";
import { setback, workInWorktree, type WorkResult } from "./pipeline";
import type { WorkPlan } from "./plan";
import { freshenWorktree } from "./prepare";
import { claimant, isOurs, letGoOfTask } from "./take-task";
import { outcomeOf, type TaskOutcome } from "./work-on-task";

/** The attempts that this run is to make at the task: its own, or those that an earlier one did not finish. */
export function attemptsToMake(
  repo: Repository,
  { id, work }: TaskRecord,
  plan: WorkPlan,
): string[] | null {
  if (plan.attemptAgents) return plan.attemptAgents;
  if (!work?.attempts || work.needs_user) return null;
  const ledger = repo.store.ledger();
  return !worktreeOfTask(ledger, id) && attemptsOf(ledger, id).length > 0 ? work.attempts : null;
}

/** Takes one task, which the run holds, through its attempts. It is left for the user to choose. */
export async function tryTask(
  repo: Repository,
  before: TaskRecord,
  { plan, agents, slots }: { plan: WorkPlan; agents: readonly string[]; slots: LimitFunction },
  controls: Controls,
): Promise<TaskOutcome> {
  const { id } = before;
  const { worktrees } = repo.store.ledger();
  const made = attemptsOf(repo.store.ledger(), id);
  // A removed attempt's branch still has its number.
  const last = Math.max(
    0,
    ...worktrees.map((it) => (it.attempt_of === id && it.attempt_number) || 0),
  );
  const results = new Map<string, WorkResult>();

  const tryOnce = async (at: number): Promise<WorkResult> => {
    const record = made[at];
    const attempt = record?.attempt_number ?? last + 1 + at - made.length;
    const onProgress = (step: string): void =>
      controls.onProgress?.(t("attempt {0}: {1}", attempt, step));
    const own = { signal: controls.signal, onProgress };
    try {
      // All are made at once, so that they start from the same commit.
      if (record) await freshenWorktree(repo, record, false, own);
      const key = record?.key ?? (await createReady(repo, { taskId: id, attempt }, own)).key ?? "";
      const agent = record?.agent?.name ?? agents[at] ?? plan.agent;
      const settings = { ...plan, agent, starter: { owner: before.owner ?? claimant() } };
      const result = await slots(() => {
        if (own.signal?.aborted || !isOurs(findTask(repo.store.ledger(), id))) throw cancelled();
        return workInWorktree(repo, key, settings, own);
      });
      results.set(key, result);
      return result;
    } catch (error) {
      const result = { ...NOTHING, ...setback(error, own) };
      // No worktree's log has it.
      if (result.why) repo.warn(`#${id} ${t("attempt {0}: {1}", attempt, result.why.message)}`);
      return result;
    }
  };
  const count = Math.max(agents.length, made.length);
  const all = await Promise.all(Array.from({ length: count }, (_, at) => tryOnce(at)));

  // The user need not wait for the slowest attempt.
  const chosen = worktreeOfTask(repo.store.ledger(), id);
  const result = chosen ? (results.get(chosen.key) ?? STOPPED) : overall(all, controls);
  if (!(await letGoOfTask(repo, before, result))) return outcomeOf(repo, before, "taken");
  const { outcome, why, summary, verified } = result;
  if (outcome === "done") return { ...outcomeOf(repo, before, "completed"), summary, verified };

  const attempts = await compareAttempts(repo, id);
  const total = (field: "seconds" | "cost_usd"): number | null => {
    const known = attempts.flatMap((it) => it[field] ?? []);
    return known.length > 0 ? known.reduce((sum, it) => sum + it) : null;
  };
  return {
    ...outcomeOf(repo, before, why?.reason === CHOICE_NEEDED ? "attempted" : outcome, why),
    attempts,
    seconds: total("seconds"),
    cost_usd: total("cost_usd"),
  };
}

const CHOICE_NEEDED = "choice_needed";
const NOTHING = { why: null, summary: null, verified: false, integration: null };
const STOPPED: WorkResult = { ...NOTHING, outcome: "stopped" };

function overall(all: readonly WorkResult[], { signal }: Controls): WorkResult {
  const passed = all.filter(({ outcome }) => outcome === "done").length;
  const first = all.find(({ why }) => why)?.why;
  if (signal?.aborted || (passed === 0 && !first)) return STOPPED;
  const [reason, message] =
    passed > 0 || !first
      ? [CHOICE_NEEDED, t("{0} of {1} attempts passed. Choose one.", passed, all.length)]
      : [first.reason, `${t("No attempt passed.")} ${first.message}`];
  return { ...NOTHING, outcome: "needs_user", why: { reason, message, at: now() } };
}
