import type { Repository } from "../repository";
import { checkLength, refused, shellWord, t } from "../shared";
import type { WorktreeFacts } from "./facts";
import { findLive, requireLinked, requireUsable } from "./find";
import { eventOf } from "./records";
import { surveyWorktrees } from "./survey";
import { describeWorktree, type Worktree } from "./worktree";

/** Git's own lock, which every tool respects: the worktree cannot be removed, moved or pruned. */
export async function lock(repo: Repository, name: string, reason = ""): Promise<Worktree> {
  checkLength("reason", reason);
  const wanted = reason.trim();
  const locked = await repo.store.transact(async (tx) => {
    const facts = requireLinked(findLive(repo, await surveyWorktrees(repo, tx.ledger), name));
    // A missing one can be locked: that is how a worktree on an unplugged disk is protected.
    if (facts.busyWith || !facts.gitDir) requireUsable(facts);
    if (facts.lock !== null) {
      if (wanted !== "" && wanted !== facts.lock) refuseIfLocked(facts);
      return facts;
    }
    await repo.git.run(["worktree", "lock", `--reason=${wanted}`, "--", facts.path]);
    tx.emit("worktree.lock", { ...eventOf(facts.record), reason: wanted || null });
    return { ...facts, lock: wanted };
  });
  return describeWorktree(repo, locked);
}

export async function unlock(repo: Repository, name: string): Promise<Worktree> {
  const unlocked = await repo.store.transact(async (tx) => {
    const facts = requireLinked(findLive(repo, await surveyWorktrees(repo, tx.ledger), name));
    if (facts.lock === null) return facts;
    await repo.git.run(["worktree", "unlock", "--", facts.path]);
    tx.emit("worktree.unlock", eventOf(facts.record));
    return findLive(repo, await surveyWorktrees(repo, tx.ledger), name);
  });
  return describeWorktree(repo, unlocked);
}

export function refuseIfLocked({ name, lock: reason }: WorktreeFacts): void {
  if (reason === null) return;
  const message = reason ? t('"{0}" is locked: {1}', name, reason) : t('"{0}" is locked.', name);
  throw refused("worktree_locked", message, { hint: `wtask unlock ${shellWord(name)}` });
}
