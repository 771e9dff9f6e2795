import { choose } from "../agents";
import { get } from "../model";
import type { Repository } from "../repository";
import type { Controls } from "../shared";
import { createReady } from "./create-ready";

/**
 * Where an agent is to work, and which one. A task's worktree is made and set up if need be, but
 * only once there is an agent to start.
 */
export async function readyForAgent(
  repo: Repository,
  { name, taskId, agent }: { name?: string; taskId?: number; agent?: string },
  controls: Controls = {},
): Promise<{ path: string; agent: string }> {
  const chosen = choose(repo, agent).name;
  const { path } =
    taskId === undefined
      ? await get(repo, name)
      : await createReady(repo, { name, taskId }, controls);
  return { path, agent: chosen };
}
