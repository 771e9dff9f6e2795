import { branchHeldBy, contains, resolveCommit } from "../git";
import type { WorktreeFacts } from "../model";
import type { Repository } from "../repository";

/**
 * Where a worktree's work is now. The branch counts before HEAD, which a paused rebase has halfway,
 * and it outlives its worktree. Null if nothing but the trash keeps that work.
 */
export async function keptHead(repo: Repository, facts: WorktreeFacts): Promise<string | null> {
  const { git } = repo;
  const { head, gitDir } = facts;
  if (gitDir && facts.branch) return head;
  const isRemoved = facts.record.status === "removed";
  const branch = gitDir ? branchHeldBy(facts) : facts.branch;
  if (branch === null) return isRemoved ? null : head;
  const tip = await resolveCommit(git, `refs/heads/${branch}`);
  if (!isRemoved || !tip || !head || tip === head) return tip;
  // Its name may have been used again, for other work.
  return (await resolveCommit(git, head)) && (await contains(git, tip, head)) ? tip : null;
}
