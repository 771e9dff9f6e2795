import type { Lease, WorktreeRecord } from "../store";

export type Agent = NonNullable<WorktreeRecord["agent"]>;

/** The recorded agent, corrected for an end that it had no chance to record. */
export function currentAgent(record: WorktreeRecord, live: readonly Lease[]): Agent | null {
  const { agent } = record;
  if (!agent || !isAtWork(agent)) return agent;
  if (agent.lease !== null) {
    if (!live.some(({ id }) => id === agent.lease)) return { ...agent, state: "failed" };
    return agent.state === "running" && record.agent_open ? { ...agent, state: "open" } : agent;
  }
  // Nothing tells when an agent that we did not start is gone, so the user's visit settles it.
  const visited = Math.max(record.last_entered_at ?? 0, record.closeout?.at ?? 0) > agent.since;
  return visited ? null : agent;
}

export function isAtWork({ state }: Agent): boolean {
  return state === "running" || state === "waiting" || state === "open";
}
