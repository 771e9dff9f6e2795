import type { Git } from "./runner";

export interface TrialMerge {
  tree: string;
  clean: boolean;
  /** A conflict over a folder's rename can leave this empty. */
  conflicts: string[];
}

/** Merges two commits with no index and no files. It writes objects, so give it a scratch store. */
export async function trialMerge(
  git: Git,
  ours: string,
  theirs: string,
  settings: readonly string[] = [],
): Promise<TrialMerge> {
  const { exitCode, stdout } = await git.run(
    [...settings, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs],
    { expect: [0, 1] },
  );
  const [first = "", ...conflicts] = stdout.toString().split("\0").filter(Boolean);
  // What a merge driver prints comes before it.
  const tree = /([0-9a-f]{64}|[0-9a-f]{40})$/.exec(first)?.[0];
  // A commit that cannot be found also gives exit code 1.
  if (!tree) throw new Error(`git could not merge ${ours} and ${theirs}`);
  return { tree, clean: exitCode === 0, conflicts };
}

/** Each pair's merge, from one process. Takes commit ids. Not for files that a driver merges. */
export async function trialMerges(
  git: Git,
  pairs: readonly (readonly [string, string])[],
): Promise<TrialMerge[]> {
  if (pairs.length === 0) return [];
  const input = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  const answers = await git.text(["merge-tree", "--stdin", "-z", "--name-only", "--no-messages"], {
    input,
  });
  return answers
    .split("\0\0")
    .slice(0, -1)
    .map((answer) => {
      const [status, tree = "", ...conflicts] = answer.split("\0");
      return { tree, clean: status === "1", conflicts };
    });
}

/** Merges into `ours` only what changed from `base` to `theirs`. */
export async function trialPick(
  git: Git,
  { base, ours, theirs }: { base: string; ours: string; theirs: string },
  settings: readonly string[] = [],
): Promise<TrialMerge> {
  // Git 2.39 has no --merge-base, so both sides get a history that leaves it no other choice.
  const onBase = (side: string): Promise<string> => throwawayCommit(git, side, [base]);
  return trialMerge(git, ...(await Promise.all([onBase(ours), onBase(theirs)])), settings);
}

const NOBODY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "wtask"],
    [`GIT_${role}_EMAIL`, "wtask@localhost"],
    [`GIT_${role}_DATE`, "@4000000000 +0000"],
  ]),
);

/** A commit with the content of a tree or commit. The same input gives the same id. */
export function throwawayCommit(
  git: Git,
  content: string,
  parents: string[],
  message = "Snapshot",
): Promise<string> {
  const options = ["--no-gpg-sign", "-m", message, ...parents.flatMap((id) => ["-p", id])];
  return git.text(["commit-tree", ...options, `${content}^{tree}`], { env: NOBODY });
}

/** The id of a commit's content, which is the same for a snapshot and for the commit made from it. */
export function treeOf(git: Git, commit: string): Promise<string> {
  return git.text(["rev-parse", `${commit}^{tree}`]);
}
