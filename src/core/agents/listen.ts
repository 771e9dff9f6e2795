import { setTimeout as sleep } from "node:timers/promises";
import { currentAgent, findLive, isAtWork, surveyWorktrees, type Agent } from "../model";
import type { Repository } from "../repository";
import { liveLeases } from "../store";
import { report } from "./agent-state";
import { deliverMessages } from "./messages";

export const LOOK_AGAIN_MS = 250;

/**
 * For a hook that runs when a turn has ended: hands `tell` what is queued. With `wait`, it waits
 * for a message for as long as the agent stays idle.
 */
export async function listen(
  repo: Repository,
  name: string,
  { wait }: { wait: boolean },
  tell: (text: string) => void,
): Promise<void> {
  const { key } = findLive(repo, await surveyWorktrees(repo), name).record;
  const read = (): Agent | null => {
    const record = repo.store.ledger().worktrees.find((it) => it.key === key);
    return record ? currentAgent(record, liveLeases(repo.store)) : null;
  };
  const parent = process.ppid;
  const first = read();
  for (;;) {
    const told = await deliverMessages(repo, key, ({ text, handedOver }) => {
      tell(text);
      handedOver();
      return true;
    });
    if (told) return report(repo, name, "running");
    if (!wait) return;
    await sleep(LOOK_AGAIN_MS);
    const agent = read();
    const isGone = !agent || !isAtWork(agent) || agent.lease !== first?.lease;
    if (isGone || process.ppid !== parent) return;
    // The next turn's end brings its own listener. The report of this one's may still be to come.
    if (agent.state === "running" && agent.since !== first.since) return;
  }
}
