import { deleteUntouchedBranch } from "../branches";
import type { CreatedWorktree } from "../creation";
import { remove } from "../removal";
import type { Repository } from "../repository";
import { hasErrorCode, type Controls } from "../shared";
import { createReady } from "./create-ready";

/** The names that Claude Code makes up for one run of a subagent. */
const SUBAGENT_NAME = /^agent-[0-9a-f]{7,}$/;

/** A name used before continues on the branch that its removal left: a hook cannot ask. */
export async function createForHook(
  repo: Repository,
  name: string,
  controls: Controls = {},
): Promise<CreatedWorktree> {
  const request = { name, ephemeral: SUBAGENT_NAME.test(name) };
  try {
    return await createReady(repo, request, controls);
  } catch (error) {
    if (!hasErrorCode(error, "branch_exists")) throw error;
    const branch = repo.store.ledger().worktrees.findLast((it) => it.name === name)?.branch;
    if (!branch) throw error;
    repo.warn(`Continuing on ${branch}, which is left from an earlier worktree.`);
    return createReady(repo, { name, branch }, controls);
  }
}

/** Releases the task, and never discards. */
export async function removeForHook(
  repo: Repository,
  path: string,
  controls: Controls = {},
): Promise<void> {
  await deleteUntouchedBranch(repo, await remove(repo, path, { task: "release" }, controls));
}
