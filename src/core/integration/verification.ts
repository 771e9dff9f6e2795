import { approvedCommands } from "../config";
import { treeOf, withScratchStore, type Checkout } from "../git";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { digest } from "../shared";

/** `stale`: the files or the commands have changed since. */
export type VerificationState = "none" | "passed" | "failed" | "stale" | "unknown";

/** Starts no process. `tree` is the worktree's content now, as a conflict check reports it. */
export function verificationState(
  repo: Repository,
  { verification }: Pick<Worktree, "verification">,
  tree: string | null,
): VerificationState {
  if (!verification) return "none";
  if (tree === null) return "unknown";
  let commands: string[] | null;
  try {
    commands = approvedCommands(repo, "verify");
  } catch {
    // A mistake in the configuration is reported by whatever needs to run it.
    return "unknown";
  }
  const sameCommands = commands !== null && verification.commands === digestOf(commands);
  if (verification.tree !== tree || !sameCommands) return "stale";
  return verification.passed ? "passed" : "failed";
}

export function contentOf(repo: Repository, checkout: Checkout): Promise<string> {
  return withScratchStore(repo, async (scratch) =>
    treeOf(scratch.git, (await scratch.snapshot(checkout)).commit),
  );
}

/** Commands can hold secrets, so the ledger gets only this. */
export function digestOf(commands: readonly string[]): string {
  return digest(JSON.stringify(commands)).slice(0, 16);
}
