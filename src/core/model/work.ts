import type { Ledger, TaskRecord, WorktreeRecord } from "../store";
import { livenessOf, type Holder } from "../system";

export type WorkRecord = NonNullable<WorktreeRecord["work"]>;
export type NeedsUser = NonNullable<WorkRecord["needs_user"]>;

/** Where `wtask work` stands with a task or a worktree. The first four are a live run's steps. */
export type WorkState = "preparing" | "agent" | "verify" | "merge" | "needs_user" | "interrupted";

export interface WorkView {
  /** Null if no run has it or has left it unfinished. */
  work: WorkState | null;
  needs_user: NeedsUser | null;
}

export function hasLiveRun(work: { holder: Holder | null } | null): boolean {
  return !!work?.holder && livenessOf(work.holder) !== "dead";
}

export function isUnderWay(state: WorkState | null): boolean {
  return state !== null && state !== "needs_user" && state !== "interrupted";
}

export function workOfWorktree({ work }: WorktreeRecord): WorkView {
  if (!work || work.step === "done") return { work: null, needs_user: null };
  return hasLiveRun(work) ? { work: work.step, needs_user: null } : atRest(work.needs_user);
}

export function workOfTask({ work }: TaskRecord, worktree?: WorktreeRecord): WorkView {
  if (!work) return { work: null, needs_user: null };
  if (!hasLiveRun(work)) return atRest(work.needs_user);
  const step = worktree?.work?.step === "done" ? "verify" : worktree?.work?.step;
  return { work: step ?? "preparing", needs_user: null };
}

function atRest(needs_user: NeedsUser | null): WorkView {
  return { work: needs_user ? "needs_user" : "interrupted", needs_user };
}

/** A task that is completed or released waits for nobody. A release also takes it from its run. */
export function settleWork(ledger: Ledger, task: TaskRecord): void {
  if (task.status === "completed" && hasLiveRun(task.work)) return;
  task.work = null;
  const work = ledger.worktrees.findLast((it) => it.task_id === task.id && it.work)?.work;
  if (!work || hasLiveRun(work)) return;
  work.needs_user = null;
  if (task.status === "completed") work.step = "done";
}
