import { isUntrusted } from "../config";
import { contains, resolveCommit } from "../git";
import type { WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import type { WorktreeRecord } from "../store";
import type { CreationPlan } from "./creation-plan";
import type { StartPoint } from "./start";

// What a new worktree takes over from the worktrees that had its commits before.

/** The record of the last worktree on the branch that is being continued. */
export async function earlierRecord(
  repo: Repository,
  all: readonly WorktreeFacts[],
  { existingBranch, base }: StartPoint,
): Promise<WorktreeRecord | undefined> {
  const leftAt = ({ removed_at }: WorktreeRecord): number => removed_at ?? Number.MAX_VALUE;
  const record = all
    .map((facts) => facts.record)
    .filter(({ branch }) => branch === existingBranch)
    .sort((a, b) => leftAt(a) - leftAt(b))
    .at(-1);
  if (!record?.head || !(await resolveCommit(repo.git, record.head))) return undefined;
  // A name can be used again. It is the same branch if it has that commit, or once had it.
  if (await contains(repo.git, base.commit, record.head)) return record;
  const reflog = ["--walk-reflogs", "--ignore-missing", `refs/heads/${String(existingBranch)}`];
  const tips = await repo.git.lines(["rev-list", ...reflog, "--"]);
  return tips.includes(record.head) ? record : undefined;
}

/** Code that starts from an untrusted pull request is as much a stranger's. */
export function pullRequestOf(
  all: readonly WorktreeFacts[],
  { start, request }: CreationPlan,
  earlier: WorktreeRecord | undefined,
): WorktreeRecord["pull_request"] {
  const trusted = request.trust ?? false;
  if (start.pullRequest !== undefined) return { number: start.pullRequest, trusted };
  if (start.untrustedBelow !== undefined) return { number: start.untrustedBelow, trusted };
  const own = earlier?.pull_request;
  // The branch may have gained more of the stranger's commits since it was trusted.
  if (own)
    return { ...own, trusted: trusted || (own.trusted && earlier.head === start.base.commit) };

  const from = start.existingBranch ?? start.parentBranch;
  const source = all.findLast(({ branch, head, record }) => {
    // The commit is a stranger's under any name, until the target has taken it.
    const isItsCommit = [head, record.base?.commit].includes(start.base.commit);
    return record.pull_request && (branch === from || (isItsCommit && from !== record.target));
  })?.record;
  return source?.pull_request && isUntrusted(source) ? { ...source.pull_request, trusted } : null;
}
