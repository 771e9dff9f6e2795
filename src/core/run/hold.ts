import {
  findLive,
  recordOf,
  requireLinked,
  requireUsable,
  surveyFor,
  type UsableWorktree,
} from "../model";
import type { Repository } from "../repository";
import {
  takeLease,
  type HeldLease,
  type Lease,
  type Transaction,
  type WorktreeRecord,
} from "../store";
import { ownedMark } from "../system";
import { markOfWorktree } from "./leftovers";

/** A worktree that has been checked, and cannot be removed until the lease is released. */
export interface Held {
  facts: UsableWorktree;
  lease: HeldLease;
}

/**
 * Checks a linked worktree and takes its lease in one turn under the lock, so that no removal slips
 * in between. `admit` may refuse by throwing, and says what the lease is for. `taken` records it.
 */
export async function holdWorktree(
  repo: Repository,
  name: string,
  admit: (tx: Transaction, facts: UsableWorktree) => Pick<Lease, "kind" | "label">,
  taken?: (tx: Transaction, record: WorktreeRecord, lease: Lease) => void,
): Promise<Held> {
  let lease: HeldLease | undefined;
  try {
    return await repo.store.transact(async (tx) => {
      const found = findLive(repo, await surveyFor(repo, name, tx.ledger), name);
      const facts = requireUsable(requireLinked(found));
      const record = recordOf(tx, facts);
      const id = ownedMark(markOfWorktree(repo, record.key));
      lease = takeLease(repo.store, { ...admit(tx, facts), path: facts.path }, id);
      taken?.(tx, record, lease.lease);
      return { facts, lease };
    });
  } catch (error) {
    lease?.release();
    throw error;
  }
}
