import { updateFromTarget, type Update, type UpdateOptions } from "../integration";
import type { Repository } from "../repository";
import type { Controls } from "../shared";
import { followPackages } from "./follow-packages";

/** Brings the target into a worktree, and its packages in step with the lock files that result. */
export async function updateAndFollow(
  repo: Repository,
  name: string,
  options: UpdateOptions = {},
  controls: Controls = {},
): Promise<Update> {
  const update = await updateFromTarget(repo, name, options, controls);
  if (update.outcome === "updated") await followPackages(repo, update.path, controls);
  return update;
}
