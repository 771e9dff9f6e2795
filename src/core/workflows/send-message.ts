import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  addMessage,
  available,
  becomeCourier,
  chooseUnattended,
  commentFeedback,
  deliverMessages,
  hasCourier,
  lastAgentIn,
  LOOK_AGAIN_MS,
  ownAgentAtWork,
  queueAgain,
  refuseCancelledSetup,
  refuseSecondAgent,
  runTurn,
  whereItIsNow,
  type Turn,
} from "../agents";
import { requireTrusted, requireVariables } from "../config";
import {
  currentAgent,
  findLive,
  hasTeammate,
  isAtWork,
  queuedMessages,
  recordByKey,
  recordOf,
  requireLinked,
  requireStartable,
  requireUsable,
  surveyWorktrees,
  taskWorkedOn,
} from "../model";
import { spawnCli, type Repository } from "../repository";
import type { RunControls } from "../run";
import { cancelled, failed, refused, shellWord, t, WtaskError, type Controls } from "../shared";
import {
  leaseFolder,
  liveLeases,
  type Ledger,
  type Transaction,
  type WorktreeRecord,
} from "../store";
import { exists } from "../system";
import { asAgentsWork } from "./work/shift";

export interface SendOptions {
  /** Which one, where none has worked yet or another is to take over. */
  agent?: string;
  /** Leaves a turn that has to be started to a process of its own, and returns at once. */
  background?: boolean;
}

export interface Sent {
  name: string;
  /** Null for a teammate, which nobody here has started. */
  agent: string | null;
  /** `queued`: the agent is there, and gets it when it can. `answered`: its turn is over. */
  delivery: "queued" | "started" | "answered";
  /** What the agent said last, where it reports that. */
  reply: string | null;
}

/** Continues the conversation with a worktree's agent, whether it is waiting, at work or finished. */
export function sendMessage(
  repo: Repository,
  name: string,
  text: string,
  options: SendOptions = {},
  controls: RunControls = {},
): Promise<Sent> {
  return send(repo, name, options, controls, (tx, record) => {
    // Whoever repeats a command that failed or was killed does not mean to say it twice.
    const isRepeat = !hasCourier(record) && queuedMessages(repo, record).at(-1)?.text === text;
    if (!isRepeat) addMessage(tx, record, text);
  });
}

/** The comments become messages in one step, so that each is always the one or the other. */
export function sendComments(
  repo: Repository,
  name: string,
  options: SendOptions = {},
  controls: RunControls = {},
): Promise<Sent> {
  return send(repo, name, options, controls, (tx, record) => {
    if (record.comments.length === 0)
      throw refused("nothing_to_send", t('"{0}" has no unsent comments.', record.name));
    for (const comment of record.comments.splice(0))
      addMessage(tx, record, commentFeedback(whereItIsNow(record.path, comment)));
  });
}

/** Delivers what is queued. With `again`, also what went to a turn that failed or was stopped. */
export function sendQueued(
  repo: Repository,
  name: string,
  options: SendOptions & { again?: boolean } = {},
  controls: RunControls = {},
): Promise<Sent> {
  return send(repo, name, options, controls, (_, record) => {
    if (options.again) queueAgain(repo, record);
    if (queuedMessages(repo, record).length === 0)
      throw refused("nothing_to_send", t('No message waits for the agent of "{0}".', record.name));
  });
}

async function send(
  repo: Repository,
  wanted: string,
  options: SendOptions,
  controls: RunControls,
  queue: (tx: Transaction, record: WorktreeRecord) => void,
): Promise<Sent> {
  const { record, agent, action } = await repo.store.transact(async (tx) => {
    const found = findLive(repo, await surveyWorktrees(repo, tx.ledger), wanted);
    const record = recordOf(tx, requireUsable(requireLinked(found)));
    queue(tx, record);
    return { record, ...routeMessage(repo, tx.ledger, record, options) };
  });
  const sent = { name: record.name, agent, reply: null };
  if (action === "none") return { ...sent, delivery: "queued" };
  if (action === "after_turn" || options.background) {
    spawnCli(repo, ["agent", "deliver", `--agent=${agent}`, "--", record.key], "ignore").unref();
    return { ...sent, delivery: action === "start" ? "started" : "queued" };
  }
  const turn = await deliverQueued(repo, record.key, agent, controls);
  return turn
    ? { ...sent, delivery: "answered", reply: turn.summary }
    : { ...sent, delivery: "queued" };
}

type Route =
  { action: "none"; agent: string | null } | { action: "start" | "after_turn"; agent: string };

/** Refuses, before anything is queued, what would keep the agent from starting. */
export function routeMessage(
  repo: Repository,
  ledger: Ledger,
  record: WorktreeRecord,
  options: SendOptions,
): Route {
  const last = currentAgent(record, liveLeases(repo.store));
  const atWork = last && isAtWork(last) ? last : null;
  if (atWork?.lease && options.agent !== undefined && options.agent !== atWork.name)
    refuseSecondAgent(repo, record);
  if (atWork?.lease) requirePrompt(repo, atWork.name);
  if (hasCourier(record)) return { action: "none", agent: last?.name ?? null };
  if (atWork?.lease) return { action: "after_turn", agent: atWork.name };
  const task = taskWorkedOn(ledger, record);
  // These ask for their messages by themselves.
  if (atWork || (task && hasTeammate(task))) return { action: "none", agent: null };
  requireTrusted(record);
  requireVariables(repo);
  refuseCancelledSetup(record);
  const agent = chooseUnattended(repo, options.agent ?? lastAgentIn(repo, record)).name;
  requirePrompt(repo, agent);
  // To go on with an agent's work is no new start.
  if (task && !(record.agent && task.status === "in_progress"))
    requireStartable(ledger, task, { agent });
  return { action: "start", agent };
}

function requirePrompt(repo: Repository, agent: string): void {
  const command = available(repo).find(({ name }) => name === agent)?.command;
  if (!command || command.some((word) => word.includes("${prompt}"))) return;
  throw refused(
    "agent_takes_no_prompt",
    t('The command of the agent "{0}" has no {1}, so no message can reach it.', agent, "${prompt}"),
  );
}

/** Runs a turn for what is queued, until nothing is. Null if another process does that. */
export async function deliverQueued(
  repo: Repository,
  key: string,
  agent: string | undefined,
  controls: RunControls = {},
): Promise<Turn | null> {
  const courier = await becomeCourier(repo, key);
  if (!courier) return null;
  try {
    if (!(await outlastAgent(repo, key, controls))) return null;
    // Whether the task may be started was settled when the message was queued.
    const starter = { anyway: true };
    let last: Turn | null = null;
    let trouble: Turn | undefined;
    do {
      const turn = await deliverMessages(
        repo,
        key,
        ({ text, handedOver }) =>
          asAgentsWork(repo, key, () =>
            runTurn(
              repo,
              key,
              { agent, message: text, starter },
              whenSpawned(controls, handedOver),
            ),
          ),
        ({ outcome }) => outcome === "done" || outcome === "needs_permission",
      );
      if (turn && turn.outcome !== "done") trouble ??= turn;
      last = turn ?? last;
      // Without an exit code it did not start, and would not for the next message either.
      if (turn?.outcome === "stopped" || turn?.exit_code === null) break;
    } while (!(await courier.leaveIfIdle()));
    if (trouble) throw turnFailed(recordByKey(repo.store.ledger(), key).name, trouble);
    return last;
  } finally {
    await courier.leave();
  }
}

function turnFailed(name: string, turn: Turn): WtaskError {
  const { agent, outcome, permissions, summary } = turn;
  const details = { ...turn };
  if (outcome === "needs_permission") {
    const message = t('{0} in "{1}" needs a permission: {2}', agent, name, permissions.join(", "));
    return failed("turn_failed", message, {
      hint: `wtask agent start ${shellWord(name)}`,
      details,
    });
  }
  const message =
    outcome === "stopped"
      ? t('{0} in "{1}" was stopped. The message is kept.', agent, name)
      : t('{0} in "{1}" failed. The message is kept.', agent, name);
  return failed("turn_failed", [message, summary].filter(Boolean).join("\n"), {
    hint: `wtask agent send ${shellWord(name)} --again`,
    details,
  });
}

export function whenSpawned(controls: RunControls, act: () => void): RunControls {
  return {
    ...controls,
    onSpawn: (tree) => {
      act();
      controls.onSpawn?.(tree);
    },
  };
}

/** For one whose own `wtask` was killed. False if it is stopped, which no message may undo. */
async function outlastAgent(repo: Repository, key: string, { signal }: Controls): Promise<boolean> {
  const read = (): WorktreeRecord => recordByKey(repo.store.ledger(), key);
  const lease = ownAgentAtWork(repo, read())?.lease;
  if (!lease) return true;
  while (ownAgentAtWork(repo, read())) {
    if (signal?.aborted) throw cancelled();
    await sleep(LOOK_AGAIN_MS);
  }
  const stopped = exists(join(leaseFolder(repo.store), `${lease}.stopped`));
  return !stopped && read().agent?.state !== "stopped";
}
