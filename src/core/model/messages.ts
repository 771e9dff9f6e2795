import { join } from "node:path";
import type { Repository } from "../repository";
import type { WorktreeRecord } from "../store";
import { exists, livenessOf } from "../system";

export type Message = WorktreeRecord["messages"][number];
export type ReviewComment = WorktreeRecord["comments"][number];

/** An empty file, written in the same instant as the agent gets the message. */
export function receiptOf(repo: Repository, { id }: Message): string {
  return join(repo.store.folder, "receipts", id);
}

/** The recorded state, corrected for a process that was killed while it had the message. */
export function messageState(
  repo: Repository,
  message: Message,
): "queued" | "taken" | "unanswered" {
  if (message.unanswered) return "unanswered";
  if (!message.taken_by) return "queued";
  if (livenessOf(message.taken_by) !== "dead") return "taken";
  return exists(receiptOf(repo, message)) ? "unanswered" : "queued";
}

export function queuedMessages(repo: Repository, { messages }: WorktreeRecord): Message[] {
  return messages.filter((message) => messageState(repo, message) === "queued");
}

export function unansweredMessages(repo: Repository, { messages }: WorktreeRecord): Message[] {
  return messages.filter((message) => messageState(repo, message) === "unanswered");
}
