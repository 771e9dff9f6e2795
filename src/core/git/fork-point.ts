import type { Git } from "./runner";

/** The newest commit that `tip` shares with any of the others. Null if their histories are unrelated. */
export async function forkPoint(git: Git, tip: string, others: string[]): Promise<string | null> {
  if (others.includes(tip)) return tip;
  if (others.length === 0) return null;
  return (await git.text(["merge-base", tip, ...others], { expect: [0, 1] })) || null;
}

/** Whether `commit` is `tip` or one of its ancestors. Takes commit ids. */
export async function contains(git: Git, tip: string, commit: string): Promise<boolean> {
  if (tip === commit) return true;
  const answer = await git.run(["merge-base", "--is-ancestor", commit, tip], { expect: [0, 1] });
  return answer.exitCode === 0;
}
