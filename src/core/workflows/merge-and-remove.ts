import {
  hasArrived,
  integrate,
  type IntegrateOptions,
  type IntegrationReport,
  type QueueControls,
} from "../integration";
import { remove, type RemovedWorktree } from "../removal";
import type { Repository } from "../repository";
import { cancelled, t, toWtaskError } from "../shared";

export interface MergedAndRemoved extends IntegrationReport {
  removed: RemovedWorktree[];
}

/**
 * Lands the worktrees, then removes those that landed and completes their tasks.
 * Nothing is discarded: one that cannot go stays, and the rest still go.
 */
export async function mergeAndRemove(
  repo: Repository,
  names: string[],
  options: IntegrateOptions = {},
  controls: QueueControls = {},
): Promise<MergedAndRemoved> {
  const report: MergedAndRemoved = {
    ...(await integrate(repo, names, options, controls)),
    removed: [],
  };
  for (const { name, path } of report.integrations.filter(hasArrived)) {
    try {
      if (controls.signal?.aborted) throw cancelled();
      report.removed.push(await remove(repo, path, { task: "unless_unmerged" }, controls));
    } catch (error) {
      const refusal = toWtaskError(error);
      if (report.error && refusal.code !== "cancelled")
        repo.warn(t('"{0}" was not removed: {1}', name, refusal.message));
      report.error ??= refusal;
    }
  }
  return report;
}
