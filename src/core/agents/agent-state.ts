import {
  currentAgent,
  eventOf,
  findLive,
  isAtWork,
  recordOf,
  surveyWorktrees,
  type Agent,
} from "../model";
import type { Repository } from "../repository";
import { now, refused, t } from "../shared";
import { liveLeases, type Transaction, type WorktreeRecord } from "../store";

export type AgentReport = "running" | "waiting" | "finished";

/** What an agent's own hooks say about it. The main checkout has no record to keep it on. */
export async function report(repo: Repository, name: string, state: AgentReport): Promise<void> {
  const found = findLive(repo, await surveyWorktrees(repo), name);
  // Hooks report after every step, and nearly always nothing new.
  if (found.main || currentAgent(found.record, liveLeases(repo.store))?.state === state) return;
  await repo.store.transact(async (tx) => {
    const record = recordOf(tx, findLive(repo, await surveyWorktrees(repo, tx.ledger), name));
    const own = ownAgentAtWork(repo, record);
    // The end of one that we started is told by its exit code.
    if (own && state === "finished") return;
    // The user's own hooks fire in an unattended turn too, where it waits for nobody.
    if (own && record.conversation?.unattended) return;
    setAgent(tx, record, { name: own?.name ?? "agent", lease: own?.lease ?? null, state });
  });
}

export function refuseSecondAgent(repo: Repository, record: WorktreeRecord): void {
  const other = ownAgentAtWork(repo, record);
  if (!other) return;
  throw refused("agent_running", t('{0} is already at work in "{1}".', other.name, record.name));
}

export function ownAgentAtWork(repo: Repository, record: WorktreeRecord): Agent | null {
  const agent = currentAgent(record, liveLeases(repo.store));
  return agent?.lease && isAtWork(agent) ? agent : null;
}

export function setAgent(
  tx: Transaction,
  record: WorktreeRecord,
  agent: Pick<Agent, "name" | "state" | "lease"> & Partial<Agent>,
): void {
  const { name, state, exit_code = null } = agent;
  record.agent = { ...agent, exit_code, state: state === "open" ? "running" : state, since: now() };
  record.agent_open = state === "open";
  if (record.conversation && state !== "waiting") record.conversation.idle = false;
  tx.emit(`agent.${state}`, { ...eventOf(record), agent: name, exit_code });
}
