import { branchHeldBy, type Git } from "../git";
import { surveyWorktrees } from "../model";
import type { Repository } from "../repository";

/** Who makes a commit, and how it is signed. */
const IDENTITY = "^(user|author|committer|gpg)\\.|^commit\\.gpgsign$";

/** The checkout in which the user would merge by hand: the target's, or else the main one. */
export async function homeOfTarget(
  repo: Repository,
  target: string,
): Promise<{ git: Git; gitDir: string }> {
  const home = (await surveyWorktrees(repo)).find(
    (it) => it.health === "ok" && branchHeldBy(it) === target,
  );
  return home?.gitDir
    ? { git: repo.git.inCheckout(home.path), gitDir: home.gitDir }
    : { git: repo.git, gitDir: repo.commonDir };
}

/**
 * Git options that make commits as the user does in the target's checkout. A detached HEAD would
 * miss what depends on the branch. The worktree's own identity counts unless the target has one.
 */
export async function commitSettings(
  repo: Repository,
  { target, path }: { target: string; path: string },
): Promise<string[]> {
  const [ofTarget, ofWork] = await Promise.all([
    homeOfTarget(repo, target).then(({ git }) => readIdentity(git)),
    readIdentity(repo.git.inCheckout(path)),
  ]);
  const hasOwn = ofTarget.some(({ own, setting }) => own && setting.startsWith("user.email="));
  const chosen = hasOwn ? ofTarget : [...ofTarget, ...ofWork.filter(({ own }) => own)];
  return chosen.flatMap(({ setting }) => ["-c", setting]);
}

/** `own`: set with `git config --worktree`. */
async function readIdentity(git: Git): Promise<{ own: boolean; setting: string }[]> {
  const fields = await git.fields(["config", "-z", "--show-scope", "--get-regexp", IDENTITY], {
    expect: [0, 1],
  });
  return fields.flatMap((field, at) =>
    at % 2 === 0 ? [] : { own: fields[at - 1] === "worktree", setting: field.replace("\n", "=") },
  );
}
