import { describeTask, hasLiveTeammate, type Task } from "../model";
import type { Repository } from "../repository";
import { digest } from "../shared";
import type { Ledger, TaskRecord } from "../store";
import { thisProcess } from "../system";

// What a teammate has been told is in the ledger, as some clients start a new server for each turn.

const TOLD = ["subject", "description", "blocked_by", "status", "owner", "worktree"] as const;

type Field = (typeof TOLD)[number];

/** What others did to a task. */
export interface TaskNews extends Partial<Pick<Task, Field | "notes">> {
  task_id: number;
}

/** Returns each change to the owner's tasks once. The last is that a task is no longer theirs. */
export async function takeNews(repo: Repository, owner: string): Promise<TaskNews[]> {
  await notePresence(repo, owner);
  const { ledger, problem } = repo.store.ledgerFile.read();
  if (problem || newsFor(ledger, owner).size === 0) return [];
  return repo.store.transact((tx) => {
    const news = newsFor(tx.ledger, owner);
    for (const task of news.keys()) markTold(tx.ledger, task, owner);
    return [...news.values()];
  });
}

/** This server takes the place of one of the owner's that has ended. */
export async function notePresence(repo: Repository, owner: string): Promise<void> {
  const deserted = ({ tasks }: Ledger): TaskRecord["told"] =>
    tasks.flatMap((task) =>
      task.owner === owner && !hasLiveTeammate(task) ? (toldTo(task, owner) ?? []) : [],
    );
  const { ledger, problem } = repo.store.ledgerFile.read();
  if (problem || deserted(ledger).length === 0) return;
  await repo.store.transact((tx) => {
    for (const told of deserted(tx.ledger)) told.server = thisProcess();
  });
}

/** The owner now knows all of the task or, with `only`, those fields. */
export function markTold(
  ledger: Ledger,
  task: TaskRecord,
  owner: string,
  only?: readonly Field[],
): void {
  const known = toldTo(task, owner);
  const described = describeTask(ledger, task);
  const fields = Object.fromEntries((only ?? TOLD).map((it) => [it, printOf(described[it])]));
  if (only && task.owner === owner) {
    if (known) Object.assign(known.fields, fields);
    return;
  }
  task.told = task.told.filter((it) => it !== known);
  if (task.owner === owner)
    task.told.push({ owner, notes: task.notes.length, fields, server: thisProcess() });
}

export function toldTo(task: TaskRecord, owner: string): TaskRecord["told"][number] | undefined {
  return task.told.find((it) => it.owner === owner);
}

function newsFor(ledger: Ledger, owner: string): Map<TaskRecord, TaskNews> {
  const news = new Map<TaskRecord, TaskNews>();
  for (const task of ledger.tasks) {
    const known = toldTo(task, owner);
    // A task that the lead gave it is news as a whole.
    if (!known && (task.owner !== owner || task.status === "completed")) continue;
    const described = describeTask(ledger, task);
    const changed = TOLD.filter((it) => known?.fields[it] !== printOf(described[it]));
    const notes = described.notes.slice(known?.notes);
    if (changed.length === 0 && notes.length === 0) continue;
    news.set(task, {
      task_id: task.id,
      ...Object.fromEntries(changed.map((it) => [it, described[it]])),
      ...(notes.length > 0 && { notes }),
    });
  }
  return news;
}

function printOf(value: unknown): string {
  return digest(JSON.stringify(value)).slice(0, 12);
}
