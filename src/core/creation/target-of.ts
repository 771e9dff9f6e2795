import { defaultBranch, firstTarget, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import type { StartPoint } from "./start";

/** The branch that a new worktree's work is meant for. */
export async function targetOf(
  repo: Repository,
  all: readonly WorktreeFacts[],
  branch: string | null,
  start: StartPoint,
  configured: string | undefined,
): Promise<string | null> {
  const parents = all.filter(
    (it) => !it.record.foreign && it.record.target && it.branch === start.parentBranch,
  );
  const parent = parents.findLast(({ record }) => record.status !== "removed") ?? parents.at(-1);
  return (
    firstTarget(branch, configured, parent?.record.target, start.parentBranch) ??
    firstTarget(branch, await defaultBranch(repo))
  );
}
