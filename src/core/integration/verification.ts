import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import type { Worktree } from "../worktrees/worktree";
import { withScratchStore, type Checkout } from "./scratch-store";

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
  const commands = digestOf(readConfig(repo).verify);
  if (verification.tree !== tree || verification.commands !== commands) return "stale";
  return verification.passed ? "passed" : "failed";
}

/** The same, reading the worktree's files. */
export async function readVerificationState(
  repo: Repository,
  worktree: Worktree,
): Promise<VerificationState> {
  if (!worktree.verification) return "none";
  const tree = await contentOf(repo, worktree).catch(() => null);
  return verificationState(repo, worktree, tree);
}

export function contentOf(repo: Repository, checkout: Checkout): Promise<string> {
  return withScratchStore(repo, async (scratch) =>
    scratch.treeOf((await scratch.snapshot(checkout)).commit),
  );
}

/** Commands can hold secrets, so the ledger gets only this. */
export function digestOf(commands: readonly string[]): string {
  // Loaded here, so that other commands do not pay for it.
  const { createHash } = process.getBuiltinModule("node:crypto");
  return createHash("sha256").update(JSON.stringify(commands)).digest("hex").slice(0, 16);
}
