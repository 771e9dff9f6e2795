import type { Worktree } from "../model";
import { execute, type Finding, type RemovalOptions, type RemovalPlan } from "../removal";
import type { Repository } from "../repository";
import { t, toWtaskError, type Controls } from "../shared";

/** A worktree in the lists of clean, sweep and prune. */
export interface CleanupEntry extends Pick<Worktree, "key" | "name" | "path" | "branch" | "head"> {
  /** Why it can or cannot go. */
  reason: string;
  /** Null if nothing tells. */
  last_used_at: number | null;
  /** Its removal was tried, and git, the disk or a teardown command failed. */
  failed: boolean;
}

export interface CleanupResult {
  /** All that could go, whether or not they then went. */
  removable: CleanupEntry[];
  removed: CleanupEntry[];
  skipped: CleanupEntry[];
  /** Only if they were asked for. */
  deleted_branches?: string[];
}

export interface Candidate {
  entry: CleanupEntry;
  /** Null if it stays. */
  plan: RemovalPlan | null;
}

export function entryOf(
  { key, name, path, branch, head }: Worktree,
  reason: string,
  last_used_at: number | null,
): CleanupEntry {
  return { key, name, path, branch, head, reason, last_used_at, failed: false };
}

export function sentencesOf(findings: readonly Finding[]): string {
  return findings.map(({ message }) => message).join(" ");
}

/** Without options, a preview. One worktree that cannot go does not stop the others. */
export async function removeEach(
  repo: Repository,
  candidates: readonly Candidate[],
  options: RemovalOptions | null,
  controls: Controls,
): Promise<CleanupResult> {
  const result: CleanupResult = { removable: [], removed: [], skipped: [] };
  for (const { entry, plan } of candidates) {
    (plan ? result.removable : result.skipped).push(entry);
    if (!plan || !options) continue;
    try {
      controls.signal?.throwIfAborted();
      controls.onProgress?.(t('Removing "{0}"…', entry.name));
      const { key } = await execute(repo, plan, options, controls);
      result.removed.push({ ...entry, key });
    } catch (thrown) {
      const { message, kind } = toWtaskError(thrown);
      result.skipped.push({ ...entry, reason: message, failed: kind === "failed" });
    }
  }
  return result;
}
