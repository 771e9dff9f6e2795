import { conflictedPaths, type Divergence, type StatusEntry } from "../git";
import {
  verificationState,
  type CheckResult,
  type Collision,
  type VerificationState,
} from "../integration";
import type { IntegratedState } from "../merged";
import { isReadable, type Changes, type Worktree } from "../model";
import type { Repository } from "../repository";

/**
 * All that the tree, the command and MCP show of a worktree, as plain data.
 * A field that is absent has not been read. One that is null could not be, which never means clean.
 */
export interface WorktreeState extends Worktree {
  changes?: Changes | null;
  /** How many files git has left in conflict. */
  unresolved?: number | null;
  /** Whether its target has its work. Null for the main checkout too. */
  merged?: IntegratedState | null;
  verified?: VerificationState;
  /** What it could not be merged with. */
  conflicts?: Collision[];
  /** Why there may be more. */
  conflicts_unknown?: string | null;
}

/** What has been read so far, all at once or by following changes. */
export interface Readings {
  files?: readonly StatusEntry[] | null;
  divergence?: Divergence | null;
  merged?: IntegratedState | null;
  /** The id of its content now. */
  tree?: string | null;
  check?: CheckResult;
}

/** Starts no process. */
export function stateFrom(repo: Repository, worktree: Worktree, readings: Readings): WorktreeState {
  const { files, divergence, merged, check, tree = check?.tree } = readings;
  const unreadable = files === null || divergence === null;
  const knowsContent = tree !== undefined || !worktree.verification;
  return {
    ...worktree,
    changes: unreadable ? null : files && divergence && { files: files.length, ...divergence },
    unresolved: files && conflictedPaths(files).length,
    merged: hasOwnWork(worktree) ? merged : null,
    // Its work may have landed in another way since.
    integration_failure: merged?.state === "integrated" ? null : worktree.integration_failure,
    verified: knowsContent ? verificationState(repo, worktree, tree ?? null) : undefined,
    conflicts: check?.collisions,
    conflicts_unknown: check?.unknown,
  };
}

/** Whether it can be merged into anything. */
export function hasOwnWork(worktree: Worktree): boolean {
  return !worktree.main && isReadable(worktree);
}
