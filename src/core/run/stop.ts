import { setTimeout as sleep } from "node:timers/promises";
import {
  eventOf,
  findLive,
  serverFailureFile,
  serverNames,
  surveyWorktrees,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t } from "../shared";
import { liveLeases, markStopped, type Lease } from "../store";
import { deleteFile, endTree, isOwnMark, livenessOf, samePath } from "../system";
import { endLeftovers, isLeaseOf } from "./leftovers";

/** `commands` are agents and setup too. `background` is what ended commands have left running. */
export type Stoppable = "commands" | "servers" | "background";

const PATIENCE_MS = 15_000;

/**
 * Ends what we started in a worktree, and waits until it is gone. Never a lease's holder, which may
 * be the editor or an MCP server. Returns what was stopped.
 */
export async function stop(
  repo: Repository,
  name: string,
  what: readonly Stoppable[] = ["commands", "background"],
): Promise<string[]> {
  return stopIn(repo, findLive(repo, await surveyWorktrees(repo), name), what);
}

export async function stopIn(
  repo: Repository,
  facts: WorktreeFacts,
  what: readonly Stoppable[],
): Promise<string[]> {
  const { record, gitDir } = facts;
  const servers = what.includes("servers");
  // An agent that stops its servers does not mean to end itself.
  const isWanted = (lease: Lease): boolean =>
    lease.kind === "server"
      ? servers && isLeaseOf(repo, record.key, lease)
      : what.includes("commands") && !(servers && isOwnMark(lease.id));
  const stopped = await endLeases(repo, facts, isWanted);
  if (what.includes("background") && record.key) {
    const count = await endLeftovers(repo, record.key);
    if (count === 1) stopped.push(t("1 background process"));
    if (count > 1) stopped.push(t("{0} background processes", count));
  }
  if (servers && gitDir) {
    for (const name of serverNames(repo)) deleteFile(serverFailureFile(gitDir, name));
  }
  if (stopped.length > 0) repo.store.log("worktree.stop", { ...eventOf(record), stopped });
  return stopped;
}

export function serverLeases(repo: Repository, path: string): Lease[] {
  return liveLeases(repo.store).filter((it) => it.kind === "server" && samePath(it.path, path));
}

/** Ends the commands of these leases, waits for the leases to go, and returns their labels. */
export async function endLeases(
  repo: Repository,
  { name, path }: WorktreeFacts,
  isWanted: (lease: Lease) => boolean,
): Promise<string[]> {
  const stopped = new Map<string, string>();
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const leases = liveLeases(repo.store).filter(
      (lease) => lease.kind !== "window" && samePath(lease.path, path) && isWanted(lease),
    );
    if (leases.length === 0) return [...stopped.values()];
    const stuck = leases.find(
      ({ holder }) => livenessOf(holder) === "unknown" || Date.now() > deadline,
    );
    if (stuck) throw cannotStop(name, stuck);
    for (const { id, label } of leases) stopped.set(id, label);
    await Promise.all([sleep(25), ...leases.map((lease) => endCommand(repo, lease))]);
  }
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
