import { create, type CreatedWorktree, type CreateRequest } from "../creation";
import type { Repository } from "../repository";
import { run as runSetup } from "../setup";
import { hasErrorCode, toWtaskError, type Controls } from "../shared";

/** Creates and sets up. A failed setup is a warning: the worktree is usable, and the agent is told. */
export async function createReady(
  repo: Repository,
  request: CreateRequest,
  controls: Controls = {},
): Promise<CreatedWorktree> {
  const created = await create(repo, request, controls);
  try {
    return await setUp(repo, created, controls);
  } catch (error) {
    if (!hasErrorCode(error, "setup_failed")) throw error;
    const { message, details } = toWtaskError(error);
    // Whoever listens to the output has seen it already.
    repo.warn(controls.onOutput ? message : `${message}\n${String(details.output)}`);
    return created;
  }
}

export async function setUp(
  repo: Repository,
  created: CreatedWorktree,
  controls: Controls,
): Promise<CreatedWorktree> {
  if (created.existed || !created.setup) return created;
  const filesProvided = created.setup.state === "pending";
  const { skipped, ...worktree } = await runSetup(repo, created.path, controls, { filesProvided });
  if (skipped) repo.warn('Setup was skipped until the user approves it with "wtask approve".');
  return { ...worktree, existed: false };
}
