import { queuedMessages, recordByKey } from "../model";
import type { Repository } from "../repository";
import type { WorktreeRecord } from "../store";
import { livenessOf, thisProcess, uniqueKey } from "../system";

/** While it lasts, a message to the worktree is only queued: this process will deliver it. */
export interface Courier {
  /** Ends it, unless a message is queued. So none can arrive unseen between a last look and the end. */
  leaveIfIdle(): Promise<boolean>;
  /** Ends it whatever is queued, as after a stop. It may be called again. */
  leave(): Promise<void>;
}

export function hasCourier({ courier }: WorktreeRecord): boolean {
  return courier !== null && livenessOf(courier.holder) !== "dead";
}

/** Null if the worktree has one already. */
export async function becomeCourier(repo: Repository, key: string): Promise<Courier | null> {
  const id = uniqueKey();
  let serving = await repo.store.transact(({ ledger }) => {
    const record = recordByKey(ledger, key);
    if (hasCourier(record)) return false;
    record.courier = { id, holder: thisProcess() };
    return true;
  });
  if (!serving) return null;
  const leave = async (onlyIfIdle: boolean): Promise<boolean> => {
    serving &&= await repo.store.transact(({ ledger }) => {
      const record = ledger.worktrees.find(({ courier }) => courier?.id === id);
      if (record && onlyIfIdle && queuedMessages(repo, record).length > 0) return true;
      if (record) record.courier = null;
      return false;
    });
    return !serving;
  };
  return {
    leaveIfIdle: () => leave(true),
    leave: async () => {
      await leave(false);
    },
  };
}
