import { checkOperations } from "../../doctor";
import { locateUsable, recordByKey } from "../../model";
import type { Repository } from "../../repository";
import { waitForSetup } from "../../run";
import { runSetup } from "../../setup";
import { hasErrorCode, toWtaskError, type Controls } from "../../shared";
import type { WorktreeRecord } from "../../store";
import { createReady } from "../create-ready";
import { bringBlockersWork } from "../start-task";
import { updateAndFollow } from "../update";
import { obstacleToWork, PassedOver } from "./shift";

/** Finishes or undoes what a killed run had begun in these tasks' worktrees. */
export async function recoverWorktrees(repo: Repository, ids: readonly number[]): Promise<void> {
  const isWanted = ({ task_id, attempt_of, operation }: WorktreeRecord): boolean =>
    !!operation &&
    ["create", "update", "integrate"].includes(operation.kind) &&
    ids.some((id) => id === (task_id ?? attempt_of) || id === operation.details.task_id);
  const names = repo.store.ledger().worktrees.flatMap((it) => (isWanted(it) ? it.name : []));
  if (names.length === 0) return;
  for (const { worktree, fix } of await checkOperations(repo)) {
    if (!names.includes(worktree ?? "")) continue;
    await fix?.().catch((error: unknown) => repo.warn(toWtaskError(error).message));
  }
}

/** Makes the task's worktree on its blockers' work, and sets it up. Returns its key. */
export async function makeWorktree(
  repo: Repository,
  taskId: number,
  { signal, onProgress }: Controls,
): Promise<string> {
  const { key } = await createReady(repo, { taskId }, { signal, onProgress });
  return key ?? "";
}

/** For a worktree that was there before its task's turn came. `catchUp` also brings in its target. */
export async function freshenWorktree(
  repo: Repository,
  { key, task_id }: WorktreeRecord,
  catchUp: boolean,
  controls: Controls,
): Promise<void> {
  const facts = await locateUsable(repo, key);
  const { record, head } = facts;
  const obstacle = await obstacleToWork(repo, facts);
  if (obstacle) throw new PassedOver(obstacle);
  await waitForSetup(repo, key, controls);
  const { setup } = recordByKey(repo.store.ledger(), key);
  // With no lease left, `running` was cut short by a kill.
  if (setup && setup.state !== "done" && setup.state !== "failed") {
    await runSetup(repo, key, controls).catch((error: unknown) => {
      if (!hasErrorCode(error, "setup_failed")) throw error;
      repo.warn(toWtaskError(error).message);
    });
  }
  if (record.work && record.work.step !== "done") return;
  if (task_id !== null) await bringBlockersWork(repo, task_id, controls);
  if (catchUp && head === record.base?.commit)
    await updateAndFollow(repo, key, { onlyClean: true }, controls);
}
