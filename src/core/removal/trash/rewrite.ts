import { readPin, resolveCommit, type Git } from "../../git";
import type { Repository } from "../../repository";
import type { Entry, Manifest } from "./entry";

/** Where a worktree goes on whose last commit has been rewritten or deleted. */
export interface Rewrite {
  from: string;
  to: string;
  /** Whether `to` is what the rewrite made of `from`, rather than a stand-in. */
  followed: boolean;
  branch: Manifest["branch"];
}

/** Null if history is as it was. What the user has purged must not come back as a branch. */
export async function findRewrite(
  { git }: Repository,
  entry: Entry,
  { head, git_dir, branch }: Manifest,
): Promise<Rewrite | null> {
  if (!head || !git_dir) return null;
  const pinned = await readPin(git, entry.pin);
  if (pinned === head || (!pinned && (await isComplete(git, head)))) return null;
  const tip = branch && (await resolveCommit(git, `refs/heads/${branch.name}`));
  const to = pinned ?? tip ?? (await resolveCommit(git, "HEAD"));
  if (!to) return null;
  const commit = branch?.commit === head ? to : (tip ?? to);
  return { from: head, to, followed: pinned !== null, branch: branch && { ...branch, commit } };
}

/** Whether git has the object and all that it reaches. */
export async function isComplete(git: Git, object: string): Promise<boolean> {
  const walk = ["rev-list", "--objects", "--quiet", "--exclude-promisor-objects", object];
  const { exitCode } = await git.run([...walk, "--not", "--branches", "--"], { expect: [0, 128] });
  return exitCode === 0;
}
