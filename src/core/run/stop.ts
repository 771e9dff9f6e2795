import { setTimeout as sleep } from "node:timers/promises";
import { eventOf, findLive, surveyWorktrees } from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t } from "../shared";
import { liveLeases, markStopped, type Lease } from "../store";
import { endTree, livenessOf, samePath } from "../system";

const PATIENCE_MS = 15_000;

/**
 * Ends the commands and agents that we started in a worktree, and waits for their leases to go.
 * Never a lease's holder, which may be the editor or an MCP server. Returns what was stopped.
 */
export async function stop(repo: Repository, name: string): Promise<string[]> {
  const { path, record } = findLive(repo, await surveyWorktrees(repo), name);
  const stopped = new Map<string, string>();
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const leases = liveLeases(repo.store).filter(
      (lease) => lease.kind !== "window" && samePath(lease.path, path),
    );
    if (leases.length === 0) break;
    const stuck = leases.find(
      ({ holder }) => livenessOf(holder) === "unknown" || Date.now() > deadline,
    );
    if (stuck) throw cannotStop(record.name, stuck);
    for (const { id, label } of leases) stopped.set(id, label);
    await Promise.all([sleep(25), ...leases.map((lease) => endCommand(repo, lease))]);
  }
  const labels = [...stopped.values()];
  if (labels.length > 0) repo.store.log("worktree.stop", { ...eventOf(record), stopped: labels });
  return labels;
}

async function endCommand(repo: Repository, lease: Lease): Promise<void> {
  const { id, child } = lease;
  if (!child || livenessOf(child) !== "live") return;
  markStopped(repo.store, lease);
  await endTree({ pid: child.pid, mark: id });
}

function cannotStop(name: string, { label, holder }: Lease): Error {
  return refused(
    "cannot_stop",
    t("{0} cannot be stopped from here. End process {1} on {2}.", label, holder.pid, holder.host),
    { hint: `If it has already ended: wtask lease break ${shellWord(name)}` },
  );
}
