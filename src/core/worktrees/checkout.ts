import { availableParallelism } from "node:os";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";

export interface EmptyWorktree {
  path: string;
  gitDir: string;
  commit: string;
  /** Sparse patterns are already in place. */
  sparse: boolean;
}

/** Fills a registered, empty worktree with its commit's files. Runs no hook. */
export async function checkOut(
  repo: Repository,
  worktree: EmptyWorktree,
  { signal }: Controls,
): Promise<void> {
  const workers = `checkout.workers=${availableParallelism()}`;
  await repo.git
    .inCheckout(worktree.path)
    .run(["-c", workers, "reset", "--hard", "--no-recurse-submodules"], {
      signal,
      timeoutMs: null,
    });
}
