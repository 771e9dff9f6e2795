import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import {
  countDivergence,
  readGitLink,
  readStatus,
  type Divergence,
  type StatusEntry,
} from "../git";
import type { Repository } from "../repository";
import { altersFiles, memo, t, toWtaskError } from "../shared";
import { ifPresent } from "../system";
import type { Worktree } from "./worktree";

export interface Changes extends Divergence {
  files: number;
}

/** Each worktree's uncommitted files, in order. Null where they could not be read. */
export function statuses(
  repo: Repository,
  worktrees: readonly Worktree[],
): Promise<(StatusEntry[] | null)[]> {
  return pLimit(availableParallelism() + 1).map(worktrees, (worktree) =>
    uncommittedFiles(repo, worktree).catch(warnUnknown(repo, worktree)),
  );
}

function uncommittedFiles(repo: Repository, { path }: { path: string }): Promise<StatusEntry[]> {
  return readStatus(repo.git.inCheckout(path), { unreadable: true });
}

/** About 10,000 files. Beyond that, a status takes longer than a creation from the spare. */
const QUICK_INDEX_BYTES = 1_000_000;

/** For a passing remark: the current checkout's uncommitted files, or null if that takes long. */
export async function countUncommittedIfQuick(repo: Repository): Promise<number | null> {
  const path = repo.currentPath;
  if (path === null) return 0;
  const index = join(readGitLink(path) ?? repo.commonDir, "index");
  if ((ifPresent(() => statSync(index).size) ?? 0) > QUICK_INDEX_BYTES) return null;
  return (await uncommittedFiles(repo, { path })).length;
}

const counted = memo<Divergence>();

/** Takes commit ids. On a long history counting is slow, and the answer never changes. */
export function countOnce(repo: Repository, tip: string, other: string): Promise<Divergence> {
  return counted(`${repo.commonDir} ${tip} ${other}`, () => countDivergence(repo.git, tip, other));
}

export function isReadable({ status, health, busy_with }: Worktree): boolean {
  return status !== "removed" && health === "ok" && !altersFiles(busy_with);
}

export function warnUnknown(repo: Repository, { name }: Worktree): (error: unknown) => null {
  return (error) => {
    repo.warn(t('The state of "{0}" could not be read: {1}', name, toWtaskError(error).message));
    return null;
  };
}
