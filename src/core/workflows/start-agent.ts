import { choose } from "../agents";
import { findTask, get, requireStartable, worktreeOfTask, type Starter } from "../model";
import type { Repository } from "../repository";
import type { Controls } from "../shared";
import { createReady } from "./create-ready";
import { bringBlockersWork } from "./start-task";

/**
 * Where an agent is to work, and which one. A task's worktree is made and set up if need be, but
 * only once there is an agent to start.
 */
export async function readyForAgent(
  repo: Repository,
  { name, taskId, agent, ...starter }: { name?: string; taskId?: number } & Starter,
  controls: Controls = {},
): Promise<{ path: string; agent: string }> {
  const chosen = choose(repo, agent).name;
  const ledger = repo.store.ledger();
  if (taskId !== undefined && !worktreeOfTask(ledger, taskId))
    requireStartable(ledger, findTask(ledger, taskId), { ...starter, agent: chosen });
  const { path, task_id, used_by } =
    taskId === undefined
      ? await get(repo, name)
      : await createReady(repo, { name, taskId }, controls);
  if (task_id !== null && !used_by.some(({ kind }) => kind === "agent")) {
    const current = repo.store.ledger();
    const task = findTask(current, task_id);
    requireStartable(current, task, { ...starter, agent: chosen });
    if (task.status !== "completed") await bringBlockersWork(repo, task_id, controls);
  }
  return { path, agent: chosen };
}
