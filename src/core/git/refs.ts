import type { Git } from "./runner";

export interface Ref {
  /** The full name, such as `refs/heads/main`. */
  name: string;
  commit: string;
  /** What a symbolic ref points at, or "". */
  pointsAt: string;
  /** The full name of the ref that a local branch follows. */
  upstream?: string;
}

/** A pattern is a prefix up to a slash, or a glob. */
export async function listRefs(git: Git, ...patterns: string[]): Promise<Ref[]> {
  const format = "--format=%(refname) %(objectname) %(symref) %(upstream)";
  return (await git.lines(["for-each-ref", format, "--", ...patterns])).map((line) => {
    const [name = "", commit = "", pointsAt = "", upstream] = line.split(" ");
    return { name, commit, pointsAt, ...(upstream && { upstream }) };
  });
}

export function shortRefName(name: string): string {
  return name.replace(/^refs\/(heads|remotes|tags)\//, "");
}

/** Fails if the branch exists. It tracks nothing, so that a push can never update the base. */
export async function createBranch(git: Git, branch: string, commit: string): Promise<void> {
  await git.run(["branch", "--no-track", "--no-recurse-submodules", "--", branch, commit]);
}

/** Fails unless the ref is at `expected`; "" expects that it does not exist. */
export async function updateRef(
  git: Git,
  change: { name: string; commit: string; expected: string; reason: string },
): Promise<void> {
  await git.run(["update-ref", "-m", change.reason, change.name, change.commit, change.expected]);
}

/** Fails unless the ref is at `expected`. */
export async function deleteRef(git: Git, name: string, expected: string): Promise<void> {
  await git.run(["update-ref", "-d", name, expected]);
}

export async function isValidBranchName(git: Git, branch: string): Promise<boolean> {
  const checked = await git.run(["check-ref-format", `refs/heads/${branch}`], { expect: [0, 1] });
  return checked.exitCode === 0 && !branch.startsWith("-") && branch !== "HEAD";
}
