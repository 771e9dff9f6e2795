import { isUnderWay, type Task } from "../model";
import type { Repository } from "../repository";
import { standingOfWork, type NextStep, type Standing } from "./next-step";
import type { WorktreeState } from "./worktree-state";

/** A task, or a worktree that has an agent and no task. */
export interface BoardCard extends Standing {
  task: Task | null;
  worktree: WorktreeState | null;
  /** Its blockers that are not completed. */
  waits_for: Task[];
  attempts: { worktree: WorktreeState; step: NextStep | null }[];
}

/** The cards of the task board, in order within each column. Starts no process. */
export function boardOf(
  _repo: Repository,
  tasks: readonly Task[],
  worktrees: readonly WorktreeState[],
): BoardCard[] {
  const live = worktrees.filter(({ main, status }) => !main && status !== "removed");
  const bound = Map.groupBy(live, ({ task_id }) => task_id);
  const attempts = Map.groupBy(bound.get(null) ?? [], ({ attempt_of }) => attempt_of);
  const open = new Map(tasks.filter((it) => it.status !== "completed").map((it) => [it.id, it]));
  // Whoever has never used an agent here is not led to one.
  const start = worktrees.some(({ agent }) => agent) ? "start_agent" : "enter";

  const cardOf = (task: Task): BoardCard => {
    const worktree = bound.get(task.id)?.[0] ?? null;
    const tries = (attempts.get(task.id) ?? []).toSorted((a, b) =>
      a.name.localeCompare(b.name, "en", { numeric: true }),
    );
    const waits_for = open.has(task.id) ? task.blocked_by.flatMap((id) => open.get(id) ?? []) : [];
    const first = waits_for.length > 0 ? null : start;
    return {
      task,
      worktree,
      waits_for,
      attempts: tries.map((it) => ({ worktree: it, step: stepOfAttempt(it) })),
      ...standingOfTask(task, worktree, tries, first),
    };
  };
  const taskless = (attempts.get(null) ?? [])
    .filter(({ agent }) => agent)
    .map((it) => ({
      task: null,
      worktree: it,
      waits_for: [],
      attempts: [],
      ...standingOfWork(it),
    }));
  const age = ({ column, task }: BoardCard): number =>
    column === "done" ? -(task?.updated_at ?? 0) : 0;
  return [...tasks.map(cardOf), ...taskless].sort((a, b) => age(a) - age(b));
}

function standingOfTask(
  task: Task,
  worktree: WorktreeState | null,
  attempts: readonly WorktreeState[],
  first: NextStep | null,
): Standing {
  if (worktree) {
    const standing = standingOfWork(worktree, task);
    // A run makes the worktrees of its next tasks ahead.
    const isUntouched = standing.column === "in_progress" && !worktree.agent && !task.work;
    const hasWork = !!worktree.changes?.files || (worktree.merged?.state ?? "new") !== "new";
    return task.status === "pending" && isUntouched && !hasWork && !worktree.busy_with
      ? { column: "todo", step: first }
      : standing;
  }
  if (task.status === "completed") return { column: "done", step: null };
  if (attempts.some(({ agent }) => agent?.state === "waiting"))
    return { column: "needs_you", step: "compare" };
  if (isUnderWay(task.work) || attempts.some(isBusy)) return { column: "in_progress", step: null };
  if (attempts.length > 0 && task.work !== "interrupted")
    return { column: "needs_you", step: "compare" };
  if (task.work) return { column: "needs_you", step: "resume" };
  return task.status === "pending"
    ? { column: "todo", step: first }
    : { column: "in_progress", step: task.owner ? null : "enter" };
}

function isBusy({ busy_with, work, used_by }: WorktreeState): boolean {
  return !!busy_with || isUnderWay(work) || used_by.some(({ kind }) => kind === "agent");
}

function stepOfAttempt(attempt: WorktreeState): NextStep | null {
  return isBusy(attempt) || attempt.health !== "ok" ? standingOfWork(attempt).step : "choose";
}
