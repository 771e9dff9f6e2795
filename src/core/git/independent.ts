import type { Git } from "./runner";

/** Those of the commits that none of the others contains, in the given order. Takes commit ids. */
export async function independentCommits(git: Git, commits: readonly string[]): Promise<string[]> {
  const unique = [...new Set(commits)];
  if (unique.length < 2) return unique;
  const kept = await git.lines(["merge-base", "--independent", ...unique]);
  return unique.filter((it) => kept.includes(it));
}
