import { checkLength, invalid, now, t } from "../shared";
import type { TaskRecord, Transaction } from "../store";
import { livenessOf } from "../system";
import { changeTask } from "./transitions";

export function markNoted(tx: Transaction, task: TaskRecord, text: string, author: string): void {
  checkLength("note", text);
  checkLength("owner", author);
  if (text.trim() === "") throw invalid("empty_note", t("A note needs some text."));
  if (author.trim() === "") throw invalid("empty_note", t("A note needs an author."));
  const notes = [...task.notes, { author, text, at: now() }];
  changeTask(tx, task, "task.noted", { notes }, { author });
}

/** Whether an MCP teammate holds the task. It hears of messages with its tool results. */
export function hasTeammate({ owner, told }: TaskRecord): boolean {
  return told.some((it) => it.owner === owner);
}

/** Whether that teammate's server is running. */
export function hasLiveTeammate({ owner, told }: TaskRecord): boolean {
  return told.some((it) => it.owner === owner && !!it.server && livenessOf(it.server) !== "dead");
}
