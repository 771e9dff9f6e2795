import { eventOf, findWorktree, surveyWorktrees } from "../model";
import type { Repository } from "../repository";
import { refused, t } from "../shared";
import { dropLease, liveLeases } from "../store";
import { free, livenessOf, readLock, samePath, type Holder } from "../system";

export interface BrokenLease extends Pick<Holder, "host" | "pid"> {
  label: string;
}

/**
 * Ends the holds of processes that cannot be checked from here, on a worktree or, without a name,
 * on the repository's lock. A process that is seen to be running keeps its hold.
 */
export async function breakLease(repo: Repository, name?: string): Promise<BrokenLease[]> {
  if (name === undefined) return breakRepositoryLock(repo);
  return repo.store.transact(async (tx) => {
    const { path, record } = findWorktree(repo, await surveyWorktrees(repo, tx.ledger), name);
    const holds = liveLeases(repo.store)
      .filter((lease) => samePath(lease.path, path))
      .map((lease) => ({ ...lease, end: (): void => dropLease(repo.store, lease) }));
    const { operation } = record;
    const operations = operation?.holder
      ? [{ holder: operation.holder, label: operation.kind, end: () => (operation.holder = null) }]
      : [];
    const all = [...holds, ...operations];
    const unchecked = all.filter(({ holder }) => livenessOf(holder) === "unknown");
    const running =
      holds.find((it) => !unchecked.includes(it)) ??
      operations.find(({ holder }) => livenessOf(holder) === "live");
    if (running && unchecked.length === 0) throw stillRunning(running.holder);
    return unchecked.map(({ holder: { host, pid }, label, end }) => {
      end();
      tx.emit("lease.broken", { ...eventOf(record), host, pid, label });
      return { host, pid, label };
    });
  });
}

function breakRepositoryLock({ store }: Repository): BrokenLease[] {
  const claim = readLock(store.lockPath);
  if (!claim) return [];
  if (claim.holder && claim.liveness === "live") throw stillRunning(claim.holder);
  free(store.lockPath, claim.name);
  if (!claim.holder) return [];
  const broken = { host: claim.holder.host, pid: claim.holder.pid, label: "lock" };
  store.log("lease.broken", broken);
  return [broken];
}

function stillRunning({ pid }: Holder): Error {
  return refused("holder_running", t("Process {0} is still running. End it first.", pid), {
    details: { pid },
  });
}
