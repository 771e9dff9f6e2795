import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../repository";
import { invalid, t, type OperationKind } from "../shared";
import type { Ledger, Transaction, WorktreeRecord } from "../store";
import { thisProcess, uniqueKey } from "../system";
import type { WorktreeFacts } from "./facts";
import { KEY_FILE } from "./survey";

/**
 * The record to change, for facts surveyed from this transaction's ledger.
 * A foreign worktree gets its record here, on the first change.
 */
export function recordOf(tx: Transaction, facts: WorktreeFacts): WorktreeRecord {
  const { record, path, branch, head, gitDir } = facts;
  if (record.key === "") {
    record.key = uniqueKey();
    if (gitDir) writeKey(gitDir, record.key);
    tx.ledger.worktrees.push(record);
  }
  return Object.assign(record, { path, branch, head });
}

/** Finds a record again in a later transaction. */
export function recordByKey(ledger: Ledger, key: string): WorktreeRecord {
  const record = ledger.worktrees.find((candidate) => candidate.key === key);
  if (record) return record;
  throw invalid("worktree_not_found", t("The worktree is no longer in the ledger."));
}

export function writeKey(gitDir: string, key: string): void {
  writeFileSync(join(gitDir, KEY_FILE), `${key}\n`);
}

/** Records the intent. Until `operation` is null again, a crash shows as `partial`. */
export function beginOperation(
  tx: Transaction,
  record: WorktreeRecord,
  kind: Exclude<OperationKind, "other">,
  details: Record<string, unknown>,
): void {
  record.operation = newOperation(tx, kind, details);
  tx.save();
}

/** For beginning several at once, which the end of the transaction saves. */
export function newOperation(
  tx: Transaction,
  kind: Exclude<OperationKind, "other">,
  details: Record<string, unknown>,
): WorktreeRecord["operation"] {
  return { kind, holder: thisProcess(), repository: tx.commonDir, details };
}

/** Shows the operation as interrupted at once, although this process lives on. */
export function abandonOperation(repo: Repository, key: string): Promise<void> {
  return repo.store.transact(({ ledger }) => {
    const { operation } = recordByKey(ledger, key);
    if (operation) operation.holder = null;
  });
}

/** The fields that tie an event to a worktree and its task. */
export function eventOf(record: WorktreeRecord): { worktree: string; task_id: number | null } {
  return { worktree: record.name, task_id: record.task_id };
}
