import { surveyWorktrees } from "../model";
import type { Repository } from "../repository";
import { invalid, now, t } from "../shared";
import {
  newTaskRecord,
  readEvents,
  type Ledger,
  type LoggedEvent,
  type TaskRecord,
} from "../store";
import { describeStep } from "../system";
import { listTaskFiles, readHarness, type HarnessState, type SkippedImport } from "./import-source";
import { importWorktrees, type ImportedTasks } from "./import-worktrees";

/** How many of each were new. */
export interface ImportReport {
  tasks: number;
  worktrees: number;
  events: number;
  skipped: SkippedImport[];
}

const ORIGIN = "learn-claude-code";

/** Only reads the harness's files. Repeated, it adds what is new and changes nothing else. */
export async function importHarness(repo: Repository): Promise<ImportReport> {
  const checkout = repo.mainPath ?? repo.currentPath;
  if (!checkout) throw invalid("no_checkout", t("A bare repository has no tasks to import."));
  const state = readHarness(checkout);
  const report = { tasks: 0, worktrees: 0, events: 0, skipped: state.skipped };
  if (state.tasks.length + state.worktrees.length + state.events.length === 0) return report;

  return repo.store.transact(async (tx) => {
    const tasks = importTasks(tx.ledger, state);
    const known = await surveyWorktrees(repo, tx.ledger);
    const worktrees = importWorktrees(tx, { checkout, known, state, tasks });
    tx.save();
    const events = newEvents(repo, state, tasks);
    repo.store.append(events);
    const counts = { tasks: tasks.added.size, worktrees, events: events.length };
    if (Object.values(counts).some(Boolean)) tx.emit("import", { from: ORIGIN, ...counts });
    return { ...report, ...counts };
  });
}

/** How many task files await a first import. */
export function countImportable(repo: Repository): number {
  if (!repo.mainPath) return 0;
  const { length } = listTaskFiles(repo.mainPath);
  if (length === 0) return 0;
  const { tasks, deleted_imports } = repo.store.ledger();
  return deleted_imports.length > 0 || tasks.some((task) => task.imported_as) ? 0 : length;
}

function importTasks(ledger: Ledger, { tasks, skipped }: HarnessState): ImportedTasks {
  const earlier = new Map(ledger.tasks.map((task) => [task.imported_as, task]));
  const deleted = new Set(ledger.deleted_imports);
  const all = new Map<string, TaskRecord>();
  const added = new Set<TaskRecord>();
  const taken: HarnessState["tasks"] = [];
  // Numbered tasks go first, to keep their numbers where those have never been given out.
  const ordered = tasks.toSorted(
    (a, b) =>
      (numberOf(a.id) ?? Infinity) - (numberOf(b.id) ?? Infinity) ||
      (a.created_at ?? 0) - (b.created_at ?? 0),
  );
  for (const task of ordered) {
    const { id, source, status } = task;
    if (deleted.has(importedAs(id))) continue;
    if (status === "deleted" || all.has(id)) {
      const twice = t("Another file has the same id, {0}.", id);
      skipped.push({ source, reason: status === "deleted" ? t("The task was deleted.") : twice });
      continue;
    }
    let record = earlier.get(importedAs(id));
    if (!record) {
      record = newTaskRecord({
        ...task,
        id: Math.max(numberOf(id) ?? 0, ledger.next_task_id),
        status: status ?? "pending",
        imported_as: importedAs(id),
        created_at: task.created_at ?? now(),
        updated_at: task.updated_at ?? task.created_at ?? now(),
      });
      ledger.next_task_id = record.id + 1;
      ledger.tasks.push(record);
      added.add(record);
    }
    all.set(id, record);
    taken.push(task);
  }

  for (const { id, source, blockedBy } of taken) {
    const record = all.get(id) as TaskRecord;
    for (const blockerId of new Set(blockedBy)) {
      if (deleted.has(importedAs(blockerId))) continue;
      const blocker = all.get(blockerId);
      if (!blocker || blocker === record) {
        const reason = t("It waits for task {0}, which is not another imported task.", blockerId);
        skipped.push({ source, reason });
      } else if (added.has(record) || added.has(blocker)) record.blocked_by.push(blocker.id);
    }
  }
  return { all, added };
}

function importedAs(id: string): string {
  return `${ORIGIN}:${id}`;
}

function numberOf(id: string): number | null {
  return /^\d{1,9}$/.test(id) ? Number(id) : null;
}

function newEvents(repo: Repository, state: HarnessState, tasks: ImportedTasks): LoggedEvent[] {
  const identity = ({ event, ts, worktree }: LoggedEvent): string =>
    JSON.stringify([event, ts, worktree]);
  // The same line may rightly be there twice, so they are counted.
  const logged = new Map<string, number>();
  for (const event of readEvents(repo.store.eventsPath, { limit: Infinity }).events) {
    if (event.imported) logged.set(identity(event), (logged.get(identity(event)) ?? 0) + 1);
  }
  return state.events
    .map(({ task, details, ...event }) => {
      const task_id = tasks.all.get(task ?? "")?.id ?? null;
      const command = typeof details.command === "string" && {
        command: describeStep(details.command, repo.openedFrom),
      };
      return { ...details, ...command, ...event, task_id, imported: true };
    })
    .filter((event) => {
      const copies = logged.get(identity(event)) ?? 0;
      logged.set(identity(event), copies - 1);
      return copies <= 0;
    });
}
