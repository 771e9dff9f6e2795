import { join, normalize } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WtaskError } from "../shared";
import { readTextIfPresent } from "../system";
import { readHead } from "./rev-parse";
import type { Git } from "./runner";

export interface GitWorktree {
  path: string;
  /** Null before the first commit. */
  head: string | null;
  branch: string | null;
  /** Null if unlocked, "" if locked without a reason. */
  lock: string | null;
}

/** An integration's temporary checkout, which is a worktree only to git. */
const SCRATCH = /[\\/]\.wtask[\\/-]integrate-\w+$/;

/** The first entry is the main checkout or, in some layouts, only its git folder. */
export async function listGitWorktrees(git: Git): Promise<GitWorktree[]> {
  const fields = await retryingRaces(() => git.fields(["worktree", "list", "--porcelain", "-z"]));
  const worktrees: GitWorktree[] = [];
  for (const field of fields) {
    const [label] = field.split(" ", 1);
    const value = field.slice((label?.length ?? 0) + 1);
    if (label === "worktree") {
      worktrees.push({ path: normalize(value), head: null, branch: null, lock: null });
    }
    const worktree = worktrees.at(-1);
    if (!worktree) continue;
    if (label === "HEAD" && !/^0+$/.test(value)) worktree.head = value;
    if (label === "branch") worktree.branch = value.replace(/^refs\/heads\//, "");
    if (label === "locked") worktree.lock = value;
  }
  return worktrees.filter(({ path }, index) => index === 0 || !SCRATCH.test(path));
}

/** One entry of that list, at a cost that does not grow with it. Null where only the list can tell. */
export async function readGitWorktree(
  git: Git,
  { gitDir, path }: { gitDir: string; path: string },
): Promise<GitWorktree | null> {
  const found = await readHead(git.inGitDir(gitDir));
  return (
    found && { path, ...found, lock: readTextIfPresent(join(gitDir, "locked"))?.trim() ?? null }
  );
}

/** Another git briefly holds the config lock, or writes, unlocks or deletes a record that ours reads. */
const RACE =
  /commondir|failed to read .*locked|could not lock config file|Invalid path .*worktrees|bad object worktrees\//;

export async function retryingRaces<T>(call: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (attempt === 6 || !(error instanceof WtaskError) || !RACE.test(error.message)) throw error;
      await sleep(20 * attempt);
    }
  }
}
