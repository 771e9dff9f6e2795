import type { Git } from "./runner";

/** Whether `commit` is `tip` or one of its ancestors. One that gc has deleted is not. */
export async function hasCommit(git: Git, tip: string, commit: string): Promise<boolean> {
  if (tip === commit) return true;
  const args = ["merge-base", "--is-ancestor", commit, tip];
  return (await git.run(args, { expect: [0, 1, 128] })).exitCode === 0;
}
