import { setTimeout as sleep } from "node:timers/promises";
import { chooseUnattended, hasCourier } from "../agents";
import {
  currentAgent,
  findLive,
  findTask,
  get,
  hasLiveRun,
  hasLiveTeammate,
  hasTeammate,
  isAtWork,
  locateUsable,
  queuedMessages,
  refuseIfUnread,
  requireLinked,
  surveyWorktrees,
  taskWorkedOn,
  worktreeOfTask,
  type Task,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { cancelled, invalid, now, type Controls } from "../shared";
import { liveLeases, type Ledger, type WorktreeRecord } from "../store";
import { sendMessage, type Sent } from "./send-message";
import { readyForAgent } from "./start-agent";

// How a lead hands out work, and learns that it is done.

const LOOK_AGAIN_MS = 250;
/** For a process of its own to take up a message that was just queued. */
const START_SECONDS = 30;

export interface Delegation {
  name?: string;
  taskId?: number;
  message?: string;
  agent?: string;
}

/** Starts an agent on a task, or passes a message to the one that has it. Does not wait for it. */
export async function delegate(
  repo: Repository,
  { name, taskId, message, agent }: Delegation,
  controls: Controls = {},
): Promise<Sent> {
  if ((name === undefined) === (taskId === undefined))
    throw invalid("bad_call", "Give either a worktree's name or a task.");
  const ledger = repo.store.ledger();
  const record =
    name === undefined
      ? worktreeOfTask(ledger, Number(taskId))
      : requireLinked(await locateUsable(repo, name)).record;
  const task =
    taskId === undefined ? record && taskWorkedOn(ledger, record) : findTask(ledger, taskId);
  const isBegun = task?.status !== "pending" && (!!record?.agent || (!!task && hasTeammate(task)));
  const options = { agent, background: true };
  if (
    message === undefined ? isBegun || task?.status === "completed" || !task : message.trim() === ""
  )
    throw invalid("message_needed", "There is no new task to start on, so a message is needed.");
  if (record && isBegun) return sendMessage(repo, record.path, String(message), options);

  if (task && message === undefined) refuseIfUnread(task);
  // A message alone would pass over blockers and claims, as it may for a person.
  const chosen = chooseUnattended(repo, agent).name;
  const { path } = await readyForAgent(repo, { name, taskId, agent: chosen }, controls);
  if (controls.signal?.aborted) throw cancelled();
  return sendMessage(repo, path, message ?? "Do the task.", { ...options, agent: chosen });
}

export interface AwaitedAgent extends Worktree {
  at_work: boolean;
  /** Messages that no agent has taken. */
  undelivered: number;
  /** Those on its task that the caller has not heard. */
  notes: Task["notes"];
}

/**
 * Returns once one of these worktrees' agents wants attention, or the time is up. A note counts, as
 * it is how a teammate asks a question.
 */
export async function waitForAgents(
  repo: Repository,
  names: readonly string[],
  {
    timeoutSeconds,
    isNews,
  }: { timeoutSeconds: number; isNews: (task: number, note: Task["notes"][number]) => boolean },
  { signal }: Controls = {},
): Promise<AwaitedAgent[]> {
  const all = await surveyWorktrees(repo);
  const found = names.map((name) => requireLinked(findLive(repo, all, name)));
  const look = ({ record: { key } }: WorktreeFacts): Omit<AwaitedAgent, keyof Worktree> => {
    const ledger = repo.store.ledger();
    const record = ledger.worktrees.find((it) => it.key === key);
    if (!record) return { at_work: false, undelivered: 0, notes: [] };
    const task = taskWorkedOn(ledger, record);
    return {
      at_work: isBusy(repo, ledger, record),
      undelivered: queuedMessages(repo, record).length,
      notes: task?.notes.filter((note) => isNews(task.id, note)) ?? [],
    };
  };
  const end = now() + timeoutSeconds;
  while (found.map(look).every((it) => it.at_work && it.notes.length === 0) && now() < end) {
    if (signal?.aborted) throw cancelled();
    await sleep(LOOK_AGAIN_MS);
  }
  return Promise.all(
    found.map(async (facts) => ({ ...look(facts), ...(await get(repo, facts.path)) })),
  );
}

function isBusy(repo: Repository, ledger: Ledger, record: WorktreeRecord): boolean {
  const agent = currentAgent(record, liveLeases(repo.store));
  if (agent && isAtWork(agent)) return agent.state !== "waiting";
  if (hasCourier(record) || hasLiveRun(record.work)) return true;
  const task = taskWorkedOn(ledger, record);
  if (task && hasTeammate(task)) return task.status !== "completed" && hasLiveTeammate(task);
  const since = Math.max(record.last_turn?.at ?? 0, now() - START_SECONDS);
  return queuedMessages(repo, record).some(({ at }) => at > since);
}
