import { lstatSync } from "node:fs";
import { branchHeldBy, isValidBranchName, shortRefName } from "../git";
import type { Repository } from "../repository";
import { invalid, refused, shellWord, t } from "../shared";
import { exists, isInside, listIfPresent } from "../system";
import type { WorktreeFacts } from "./facts";
import { nameFault } from "./names";
import { branchOfRef } from "./target";

// Letter case is ignored on every platform: a repository is shared with macOS and Windows.

export function checkNameFree(live: readonly WorktreeFacts[], name: string): void {
  const other = live.find((it) => !it.main && it.name.toLowerCase() === name.toLowerCase());
  if (!other) return;
  const message =
    other.name === name
      ? t('A worktree "{0}" already exists: {1}', name, other.path)
      : t('"{0}" differs from the worktree "{1}" only in letter case.', name, other.name);
  throw refused("name_taken", message, { details: { path: other.path } });
}

export function checkPathFree(
  repo: Repository,
  live: readonly WorktreeFacts[],
  path: string,
): void {
  const around = live.find((it) => !it.main && isInside(it.path.toLowerCase(), path.toLowerCase()));
  if (around) {
    throw refused("path_taken", t('{0} belongs to the worktree "{1}".', path, around.name));
  }
  if (repo.mainPath && isInside(repo.commonDir, path)) {
    throw invalid("invalid_path", t("{0} is inside the git folder.", path));
  }
  if (exists(path) && (!lstatSync(path).isDirectory() || listIfPresent(path).length > 0)) {
    throw refused("path_taken", t("{0} already exists and is not an empty folder.", path));
  }
}

export async function checkBranchName(
  repo: Repository,
  branch: string,
  remotes?: readonly string[],
): Promise<void> {
  // Git allows every branch that would do as a name, which saves asking it.
  const valid =
    (!nameFault(branch) && branch !== "HEAD") || (await isValidBranchName(repo.git, branch));
  remotes ??= await repo.git.lines(["remote"]);
  if (!valid) throw invalid("invalid_name", t('Git does not allow the branch "{0}".', branch));
  const shadowed = [...remotes, "refs", "heads", "tags", "remotes"].find((prefix) =>
    branch.toLowerCase().startsWith(`${prefix.toLowerCase()}/`),
  );
  if (shadowed) {
    throw invalid(
      "invalid_name",
      t(
        'A branch "{0}" would shadow a remote\'s branch or another ref under "{1}".',
        branch,
        shadowed,
      ),
    );
  }
}

export function checkBranchFree(branches: readonly string[], branch: string, name: string): void {
  if (branches.includes(branch)) {
    throw refused(
      "branch_exists",
      t('The branch "{0}" already exists, and is never reset.', branch),
      {
        hint: `To continue on it: wtask create ${name} --branch ${shellWord(branch)}`,
        details: { branch, name },
      },
    );
  }
  const wanted = `${branch.toLowerCase()}/`;
  for (const other of branches) {
    const taken = `${other.toLowerCase()}/`;
    if (!wanted.startsWith(taken) && !taken.startsWith(wanted)) continue;
    const message =
      taken === wanted
        ? t('The branch "{0}" would differ from "{1}" only in letter case.', branch, other)
        : t('Git cannot have a branch "{0}" beside the branch "{1}".', branch, other);
    throw refused("branch_conflict", message, { details: { branch: other } });
  }
}

/** A new branch beside a remote's of the same name would be unrelated to it, and is rarely meant. */
export function checkNotOnRemote(refs: readonly string[], branch: string, name: string): void {
  const remotes = refs.filter((ref) => ref.startsWith("refs/remotes/"));
  // With a local branch of the typed name, the user knows of it and wants another.
  const typed = refs.includes(`refs/heads/${name}`) ? [] : [name];
  const ref = [branch, ...typed]
    .map((wanted) => remotes.find((it) => branchOfRef(it) === wanted))
    .find(Boolean);
  if (!ref) return;
  const remote = shortRefName(ref);
  throw refused("remote_branch_exists", t('The remote already has a branch "{0}".', remote), {
    hint: `To continue on it: wtask create ${name} --branch ${shellWord(remote)}\nTo start anew, name a base with --from.`,
    details: { branch: remote, name },
  });
}

export function checkBranchNotInUse(live: readonly WorktreeFacts[], branch: string): void {
  const user = live.find((facts) => facts.gitDir && branchHeldBy(facts) === branch);
  if (user) {
    throw refused("branch_in_use", t('"{0}" is already checked out in {1}.', branch, user.path), {
      hint: `wtask enter ${shellWord(user.name)}`,
      details: { branch, path: user.path },
    });
  }
}
