import { get } from "../model";
import { verdict, type Verdict } from "../removal";
import type { Repository } from "../repository";
import { readStates, type StateOptions } from "./read-states";
import type { WorktreeState } from "./worktree-state";

/** `verdict` is null once it is removed. */
export type WorktreeStatus = WorktreeState & { verdict: Verdict | null };

/** One worktree's state, and what removing it would lose. Without a name, the current checkout's. */
export async function readWorktreeStatus(
  repo: Repository,
  name?: string,
  options?: StateOptions,
): Promise<WorktreeStatus> {
  const found = await get(repo, name);
  const [[state = found], judged] = await Promise.all([
    readStates(repo, [found], options),
    found.status === "removed" ? null : verdict(repo, found.key ?? found.path),
  ]);
  return { ...state, verdict: judged };
}
