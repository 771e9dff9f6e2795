import { deleteRef, resolveCommit } from "../git";
import { continuesItsBase, type BranchTip } from "../merged";
import { surveyWorktrees, type Worktree } from "../model";
import type { Repository } from "../repository";

/** Deletes a removed ephemeral worktree's branch, if we made it and it is still at its base. */
export async function deleteUntouchedBranch(
  repo: Repository,
  removed: BranchTip & Pick<Worktree, "name" | "task_id" | "ephemeral">,
): Promise<void> {
  const { name, task_id, ephemeral, branch, base } = removed;
  if (!ephemeral || !branch || !base || continuesItsBase(removed)) return;
  await repo.store.transact(async (tx) => {
    const ref = `refs/heads/${branch}`;
    const [all, commit] = await Promise.all([
      surveyWorktrees(repo, tx.ledger),
      resolveCommit(repo.git, ref),
    ]);
    const needed = all.some((it) => it.gitDir && [it.branch, it.record.target].includes(branch));
    if (needed || commit !== base.commit) return;
    await deleteRef(repo.git, ref, commit);
    tx.emit("branch.deleted", { worktree: name, task_id, branch, commit });
  });
}
