import type { Repository } from "../repository";
import { currentCheckout, findWorktree } from "./find";
import { surveyFor, surveyWorktrees } from "./survey";
import { describeWorktree, describeWorktrees, type Worktree } from "./worktree";

/** The main checkout comes first. What git knows is listed even if the ledger cannot be read. */
export async function list(repo: Repository, { removed = false } = {}): Promise<Worktree[]> {
  const all = await surveyWorktrees(repo);
  // An interrupted operation needs attention, whatever the status.
  const shown = all.filter((it) => removed || it.record.status !== "removed" || it.health !== "ok");
  return describeWorktrees(repo, shown);
}

/** Without a name, the checkout that the repository was opened from. */
export async function get(repo: Repository, name?: string): Promise<Worktree> {
  const wanted = name ?? currentCheckout(repo);
  return describeWorktree(repo, findWorktree(repo, await surveyFor(repo, wanted), wanted));
}
