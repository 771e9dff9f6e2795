import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { answerKey, changeHostAnswers } from "../store";
import { usableRemotes } from "./project";

/** The host deletes a merged branch, and a fetch prunes our copy, perhaps before we have first asked. */
export async function notePushed(
  repo: Repository,
  worktree: Worktree,
  remote: string,
): Promise<void> {
  try {
    if (!(await usableRemotes(repo))?.projects.has(remote)) return;
    await changeHostAnswers(repo.store, ({ worktrees }) => {
      worktrees[answerKey(worktree)] ??= { pr: null, problem: null, fetched_for: null };
    });
  } catch {
    // The push has happened, and must not look as if it had failed.
  }
}
