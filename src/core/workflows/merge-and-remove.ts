import { integrate, type IntegrateOptions, type IntegrationReport } from "../integration";
import { remove, type RemovedWorktree } from "../removal";
import type { Repository } from "../repository";
import { toWtaskError, type Controls } from "../shared";

export interface MergedAndRemoved extends IntegrationReport {
  removed: RemovedWorktree[];
}

/**
 * Lands the worktrees, then removes them and completes their tasks. If one does not land, all stay.
 * Nothing is discarded: the first that cannot go is the report's error, and the rest still go.
 */
export async function mergeAndRemove(
  repo: Repository,
  names: string[],
  options: IntegrateOptions = {},
  controls: Controls = {},
): Promise<MergedAndRemoved> {
  const report: MergedAndRemoved = {
    ...(await integrate(repo, names, options, controls)),
    removed: [],
  };
  if (report.error) return report;
  for (const { path } of report.integrations) {
    try {
      report.removed.push(await remove(repo, path, { task: "unless_unmerged" }, controls));
    } catch (error) {
      report.error ??= toWtaskError(error);
    }
  }
  return report;
}
