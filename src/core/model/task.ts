import { invalid, t } from "../shared";
import type { Closeout, Ledger, TaskRecord, WorktreeRecord } from "../store";
import { workOfTask, type WorkView } from "./work";

/** A task as every front end shows it. The worktree's side of the binding is derived. */
export interface Task
  extends
    WorkView,
    Omit<TaskRecord, "last_worktree_key" | "imported_as" | "issue" | "work" | "told"> {
  worktree: string | null;
  worktree_state: "unbound" | WorktreeRecord["status"];
  last_worktree: string | null;
  /** The attempts that wait for a choice. */
  attempts: string[];
  closeout: Closeout | null;
  /** Until the user has `agreed`, its title and text are in no field of the task. */
  issue: { number: number; url: string; agreed: boolean } | null;
}

export function describeTasks(ledger: Ledger, tasks: readonly TaskRecord[]): Task[] {
  const byKey = new Map(ledger.worktrees.map((record) => [record.key, record]));
  const bound = new Map(ledger.worktrees.filter(isLive).map((record) => [record.task_id, record]));
  const open = ledger.worktrees.filter((it) => isLive(it) && it.task_id === null);
  const attempts = Map.groupBy(open, ({ attempt_of }) => attempt_of);
  return tasks.map((task) => {
    const live = bound.get(task.id);
    const last = live ?? byKey.get(task.last_worktree_key ?? "");
    const own = last?.task_id === task.id ? last : undefined;
    return {
      id: task.id,
      subject: task.subject,
      description: task.description,
      status: task.status,
      owner: task.owner,
      blocked_by: task.blocked_by,
      worktree: live?.name ?? null,
      worktree_state: own?.status ?? "unbound",
      last_worktree: last?.name ?? null,
      attempts:
        attempts
          .get(task.id)
          ?.map(({ name }) => name)
          .sort() ?? [],
      closeout: own?.closeout ?? null,
      notes: task.notes.map(({ author, text, at }) => ({ author, text, at })),
      issue: task.issue && {
        number: task.issue.number,
        url: task.issue.url,
        agreed: !task.issue.held,
      },
      integration: task.integration,
      ...workOfTask(task, live),
      summary: task.summary,
      created_at: task.created_at,
      updated_at: task.updated_at,
    };
  });
}

export function describeTask(ledger: Ledger, task: TaskRecord): Task {
  return describeTasks(ledger, [task])[0] as Task;
}

export function findTask(ledger: Ledger, id: number): TaskRecord {
  const task = ledger.tasks.find((candidate) => candidate.id === id);
  if (task) return task;
  throw invalid("task_not_found", t("There is no task #{0}.", id), { hint: "wtask task list" });
}

export function taskOfWorktree(
  ledger: Ledger,
  { task_id }: Pick<WorktreeRecord, "task_id">,
): TaskRecord | undefined {
  return ledger.tasks.find(({ id }) => id === task_id);
}

/** A removed worktree remembers its task, but is not bound to it. */
export function worktreeOfTask(ledger: Ledger, id: number): WorktreeRecord | undefined {
  return ledger.worktrees.find((record) => record.task_id === id && isLive(record));
}

function isLive(record: WorktreeRecord): boolean {
  return record.status !== "removed";
}
