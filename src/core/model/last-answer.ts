import { isForgeOn } from "../config";
import type { Repository } from "../repository";
import { answerKey, readHostAnswers, type PullRequestState } from "../store";
import type { WorktreeFacts } from "./facts";

export interface LastAnswer {
  /** Its pull request, as the host last described it. */
  pr: PullRequestState | null;
  /** Why the latest request failed, so that `pr` may be old or missing. */
  pr_unknown: string | null;
}

/** Asks nobody. A file that cannot be read must not keep the worktrees from being listed. */
export function lastAnswers(repo: Repository): (facts: WorktreeFacts) => LastAnswer {
  try {
    const { worktrees } = readHostAnswers(repo.store);
    const isShown = Object.keys(worktrees).length > 0 && isForgeOn(repo);
    return ({ branch, record, main }) => {
      const answer = isShown && !main ? worktrees[answerKey({ ...record, branch })] : undefined;
      return { pr: answer?.pr ?? null, pr_unknown: answer?.problem ?? null };
    };
  } catch {
    return () => ({ pr: null, pr_unknown: null });
  }
}
