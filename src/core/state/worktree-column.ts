import type { Repository } from "../repository";
import type { BoardCard } from "./board";
import { standingOfWork, type BoardColumn } from "./next-step";
import type { WorktreeState } from "./worktree-state";

/** Where one worktree stands, given the board's card that it is on, if any. Starts no process. */
export function columnOfWorktree(
  _repo: Repository,
  worktree: WorktreeState,
  card: BoardCard | undefined,
): BoardColumn {
  if (card?.worktree) return card.column;
  if (card?.step === "compare" && card.attempts.every(({ step }) => step === "choose"))
    return card.column;
  const { column } = standingOfWork(worktree);
  // An attempt has to be chosen before it is merged.
  return card && column === "ready" ? "in_progress" : column;
}
