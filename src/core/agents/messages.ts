import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  eventOf,
  findLive,
  messageState,
  queuedMessages,
  receiptOf,
  recordByKey,
  surveyWorktrees,
  unansweredMessages,
  type Message,
} from "../model";
import type { Repository } from "../repository";
import { invalid, now, t } from "../shared";
import type { Transaction, WorktreeRecord } from "../store";
import { deleteFile, ensureFolder, thisProcess, uniqueKey } from "../system";

/** In bytes, for one turn. A message and the task share one argument, which holds 128 KiB on Linux. */
export const MAX_MESSAGE_BYTES = process.platform === "win32" ? 4000 : 32_000;

/** The oldest queued messages, which nobody else gets meanwhile. */
export interface Delivery {
  text: string;
  /** Call it in the instant that the agent gets the text, as from `onSpawn`. */
  handedOver: () => void;
}

export function addMessage(tx: Transaction, record: WorktreeRecord, text: string): string {
  if (text.trim() === "") throw invalid("message_needed", t("The message is empty."));
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_MESSAGE_BYTES) {
    throw invalid(
      "text_too_long",
      t("The message has {0} bytes; the limit is {1}.", bytes, MAX_MESSAGE_BYTES),
    );
  }
  const id = uniqueKey();
  record.messages.push({ id, text, at: now(), taken_by: null, unanswered: false });
  tx.emit("agent.message.queued", { ...eventOf(record), message: id });
  return id;
}

/** Takes no lock. */
export function hasMessages(repo: Repository, key: string): boolean {
  const record = repo.store.ledger().worktrees.find((it) => it.key === key);
  return record !== undefined && queuedMessages(repo, record).length > 0;
}

/**
 * Gives `hand` what is queued, or returns null if nothing is. Messages that it does not hand over
 * are queued again, also after a kill. If it throws or `wentWell` says no, those that it did hand
 * over are kept as unanswered.
 */
export async function deliverMessages<T>(
  repo: Repository,
  key: string,
  hand: (delivery: Delivery) => T | Promise<T>,
  wentWell: (result: T) => boolean = () => true,
): Promise<T | null> {
  if (!hasMessages(repo, key)) return null;
  const taken = await repo.store.transact((tx) => {
    const batch = oneTurnOf(queuedMessages(repo, recordByKey(tx.ledger, key)));
    for (const message of batch) message.taken_by = thisProcess();
    return batch;
  });
  if (taken.length === 0) return null;
  const receipts = taken.map((message) => receiptOf(repo, message));
  let outcome: Outcome = "not_sent";
  const handedOver = (): void => {
    outcome = "unanswered";
    for (const receipt of receipts) writeFileSync(receipt, "");
  };
  try {
    for (const receipt of receipts) ensureFolder(dirname(receipt));
    const result = await hand({ text: taken.map(({ text }) => text).join("\n\n"), handedOver });
    if ((outcome as Outcome) === "unanswered" && wentWell(result)) outcome = "delivered";
    return result;
  } finally {
    await repo.store.transact((tx) => settle(tx, recordByKey(tx.ledger, key), taken, outcome));
    receipts.forEach(deleteFile);
  }
}

type Outcome = "not_sent" | "unanswered" | "delivered";

function settle(tx: Transaction, record: WorktreeRecord, taken: Message[], outcome: Outcome): void {
  const ids = new Set(taken.map(({ id }) => id));
  for (const message of record.messages.filter(({ id }) => ids.has(id))) {
    message.taken_by = null;
    message.unanswered = outcome === "unanswered";
    if (outcome !== "not_sent")
      tx.emit(`agent.message.${outcome}`, { ...eventOf(record), message: message.id });
  }
  if (outcome === "delivered") record.messages = record.messages.filter(({ id }) => !ids.has(id));
}

function oneTurnOf(queued: Message[]): Message[] {
  let bytes = 0;
  return queued.filter(({ text }, index) => {
    bytes += Buffer.byteLength(text) + 2;
    return index === 0 || bytes <= MAX_MESSAGE_BYTES;
  });
}

/** Returns how many there were. */
export function queueAgain(repo: Repository, record: WorktreeRecord): number {
  const again = unansweredMessages(repo, record);
  for (const message of again) {
    // The old receipt must not speak for the next attempt.
    Object.assign(message, { id: uniqueKey(), taken_by: null, unanswered: false });
  }
  return again.length;
}

/** For an agent that asks by itself. Each message is given once. */
export async function takeMessages(repo: Repository, name: string): Promise<string | null> {
  if (!repo.store.ledger().worktrees.some(({ messages }) => messages.length > 0)) return null;
  const { record } = findLive(repo, await surveyWorktrees(repo), name);
  return deliverMessages(repo, record.key, ({ text, handedOver }) => {
    handedOver();
    return text;
  });
}

export interface WaitingMessage {
  text: string;
  at: number;
  state: "queued" | "unanswered";
}

/** What no turn has dealt with. With `clear`, they are taken back too. */
export async function waitingMessages(
  repo: Repository,
  name: string,
  { clear = false }: { clear?: boolean } = {},
): Promise<WaitingMessage[]> {
  const { record } = findLive(repo, await surveyWorktrees(repo), name);
  const listOf = ({ messages }: WorktreeRecord): WaitingMessage[] =>
    messages.flatMap((message) => {
      const state = messageState(repo, message);
      return state === "taken" ? [] : { text: message.text, at: message.at, state };
    });
  if (!clear || record.messages.length === 0) return listOf(record);
  return repo.store.transact(({ ledger }) => {
    const current = recordByKey(ledger, record.key);
    const cleared = listOf(current);
    current.messages = current.messages.filter((it) => messageState(repo, it) === "taken");
    return cleared;
  });
}
