import { join, resolve } from "node:path";
import { recordOf, worktreeOfTask, type WorktreeFacts } from "../model";
import { PREVIEW_LENGTH } from "../run";
import { now, shorten, t } from "../shared";
import {
  newWorktreeRecord,
  type TaskRecord,
  type Transaction,
  type WorktreeRecord,
} from "../store";
import { canonical, describeStep, samePath, uniqueKey } from "../system";
import { INDEX_FILE, worktreeFrom, type HarnessState, type HarnessWorktree } from "./import-source";

interface Context {
  checkout: string;
  known: readonly WorktreeFacts[];
  state: HarnessState;
  tasks: ImportedTasks;
}

type Entry = HarnessWorktree & { source: string };

/** Takes over the history and the bindings of the harness's worktrees. Returns how many were new. */
export function importWorktrees(tx: Transaction, context: Context): number {
  const { known, state, tasks } = context;
  const before = tx.ledger.worktrees.length;
  for (const entry of entriesOf(state)) {
    const skip = (reason: string): void => {
      state.skipped.push({ source: entry.source, reason });
    };
    const task = tasks.all.get(entry.task_id ?? "");
    const paths = pathsOf(context.checkout, entry);
    const here = known.filter((it) => !it.main && paths.some((path) => samePath(path, it.path)));
    if (entry.status === "removed") {
      importRemoved(tx, entry, { path: paths[0], task, here, isNew: tasks.added });
      continue;
    }
    const facts = here.find(({ gitDir }) => gitDir);
    if (!facts) {
      skip(t('Git knows no worktree "{0}" at {1}.', entry.name, paths[0]));
      continue;
    }
    const firstSeen = facts.record.key === "";
    const record = recordOf(tx, facts);
    if (firstSeen) Object.assign(record, historyOf(entry));
    if (!task || record.task_id === task.id || !(firstSeen || tasks.added.has(task))) continue;
    if (record.task_id === null && !worktreeOfTask(tx.ledger, task.id)) {
      record.task_id = task.id;
      task.last_worktree_key = record.key;
    } else
      skip(
        t('Task #{0} already has a worktree, or "{1}" is for another task.', task.id, record.name),
      );
  }
  return tx.ledger.worktrees.length - before;
}

/** The index, and what only the tasks tell: later versions of the harness have no index. */
function entriesOf({ worktrees, tasks }: HarnessState): Entry[] {
  const entries: Entry[] = worktrees.map((entry) => ({ ...entry, source: INDEX_FILE }));
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const indexed = new Set(entries.map(({ name, task_id }) => JSON.stringify([name, task_id])));
  for (const task of tasks) {
    const removed = task.worktree_state === "removed";
    const name =
      task.worktree ?? (removed || task.worktree_state === "kept" ? task.last_worktree : null);
    if (!name || task.status === "deleted") continue;
    if (indexed.has(JSON.stringify([name, task.id]))) continue;
    const listed = byName.get(name);
    if (listed?.task_id === null) listed.task_id = task.id;
    else {
      const { id, worktree_state, closeout, source } = task;
      const fields = { name, task_id: id, status: worktree_state, closeout, path: listed?.path };
      entries.push({ ...worktreeFrom(fields), source });
    }
  }
  return entries;
}

/** The recorded path, then the usual one, as the repository may have moved since. */
function pathsOf(checkout: string, { name, path }: Entry): [string, string] {
  const usual = join(checkout, ".worktrees", name);
  const place = (wanted: string): string => canonical(wanted.replaceAll("\0", ""));
  return [place(resolve(checkout, path ?? usual)), place(usual)];
}

function importRemoved(
  tx: Transaction,
  entry: Entry,
  found: { path: string; task?: TaskRecord; here: WorktreeFacts[]; isNew: Set<TaskRecord> },
): void {
  const { path, task, here, isNew } = found;
  const history = historyOf(entry);
  let record = here.find(
    ({ record }) => record.status === "removed" && record.created_at === entry.created_at,
  )?.record;
  if (!record) {
    const { name, branch } = entry;
    const removed_at = entry.removed_at ?? history.closeout?.at ?? now();
    const fields = { key: uniqueKey(), name, path, branch, foreign: true, removed_at };
    record = newWorktreeRecord({ ...history, ...fields, status: "removed" });
    tx.ledger.worktrees.push(record);
  }
  if (!task || !isNew.has(task)) return;
  record.task_id ??= task.id;
  if (!worktreeOfTask(tx.ledger, task.id)) task.last_worktree_key = record.key;
}

function historyOf(entry: Entry): Partial<WorktreeRecord> {
  const { closeout, created_at, last_entered_at, last_command_at, kept_at } = entry;
  return {
    status: entry.status === "kept" ? "kept" : "active",
    created_at,
    last_entered_at,
    last_command_at,
    last_command_preview:
      entry.last_command_preview &&
      shorten(describeStep(entry.last_command_preview, entry.path ?? ""), PREVIEW_LENGTH),
    kept_at,
    closeout: closeout?.action
      ? {
          action: closeout.action.startsWith("remove") ? "remove" : "keep",
          reason: closeout.reason,
          at: closeout.at ?? entry.removed_at ?? kept_at ?? now(),
        }
      : null,
  };
}

/** Our tasks, by the harness's ids. */
export interface ImportedTasks {
  all: Map<string, TaskRecord>;
  added: Set<TaskRecord>;
}
