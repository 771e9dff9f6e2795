import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { conflictedPaths, readStatus } from "../git";
import { isReadable, list } from "../model";
import type { Repository } from "../repository";
import { ConflictChecker, isChecked, type CheckInput, type CheckResult } from "./conflict-checker";

export interface ConflictReport {
  /**
   * `b` is a worktree or, with `target`, the branch that `a` is meant for. With `unresolved`, `b`
   * is `a` itself: git has left the files in conflict there.
   */
  conflicts: { a: string; b: string; target: boolean; files: string[]; unresolved?: true }[];
  /** The worktrees for which a check failed. They may have more conflicts. */
  unknown: { name: string; reason: string }[];
}

/** Every conflict in a checkout, between two worktrees, or between one and its target. */
export async function conflicts(repo: Repository): Promise<ConflictReport> {
  const { inputs, results } = await checkAll(repo);
  const report: ConflictReport = { conflicts: [], unknown: [] };
  for (const { worktree, files: status } of inputs) {
    const [{ name }, files] = [worktree, conflictedPaths(status ?? [])];
    if (files.length > 0)
      report.conflicts.push({ a: name, b: name, target: false, files, unresolved: true });
  }

  const checked = inputs.filter(({ worktree }) => isChecked(worktree));

  const reported = new Set<string | null>();
  for (const { name, path } of checked.map(({ worktree }) => worktree)) {
    const { collisions, unknown } = results.get(path) as CheckResult;
    if (unknown !== null) report.unknown.push({ name, reason: unknown });
    for (const { with: b, path: other, files } of collisions) {
      if (!reported.has(other)) report.conflicts.push({ a: name, b, target: !other, files });
    }
    reported.add(path);
  }
  return report;
}

/** Reads every checkout and checks it once. The results are by path. */
export async function checkAll(
  repo: Repository,
): Promise<{ inputs: CheckInput[]; results: Map<string, CheckResult> }> {
  const inputs = await pLimit(availableParallelism() + 1).map(
    await list(repo),
    async (worktree) => {
      const git = repo.git.inCheckout(worktree.path);
      // The checker reads what failed again, and says why.
      return {
        worktree,
        files: isReadable(worktree) ? await readStatus(git).catch(() => null) : null,
      };
    },
  );
  const checker = new ConflictChecker(repo, { statusIsFresh: true });
  const checking = checker.check(inputs.filter(({ worktree }) => isChecked(worktree)));
  return { inputs, results: await checking.finally(() => checker.dispose()) };
}
