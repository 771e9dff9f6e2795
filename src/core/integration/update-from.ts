import {
  fetchRemoteBranch,
  isValidBranchName,
  listRefs,
  readGitConfig,
  shortRefName,
  type Ref,
} from "../git";
import { fetchTargets } from "../merged";
import { branchOfRef, readTargetRefs, standingOf, type Worktree } from "../model";
import type { Repository } from "../repository";
import { invalid, t, type Controls } from "../shared";
import { noTarget } from "./target-branch";

/** The branch that an update brings in. */
export interface UpdateTip {
  target: string;
  tip: Ref;
}

/** The copy that counts of each target, or of `from`, which may also be a remote's branch. */
export async function tipsForUpdate(
  repo: Repository,
  targets: readonly (string | null)[],
  { from, fetch }: { from?: string; fetch?: boolean },
  controls: Controls,
): Promise<(worktree: Worktree) => UpdateTip> {
  if (fetch)
    await (from === undefined ? fetchTargets(repo, controls) : fetchBranch(repo, from, controls));
  const tips = new Map<string, Ref>();
  for (const [target, refs] of await readTargetRefs(repo, from === undefined ? targets : [from])) {
    const { tip, diverged } = await standingOf(repo, refs);
    if (tip) tips.set(target, tip);
    if (!diverged) continue;
    repo.warn(
      t(
        "{0} and {1} have diverged, so the update takes the local {0}.",
        target,
        shortRefName(diverged.name),
      ),
    );
  }
  if (from !== undefined && !tips.has(from)) {
    const names = [`refs/remotes/${from}`, ...(branchOfRef(from) ? [from] : [])];
    const ref = (await listRefs(repo.git, ...names)).find(({ name }) => names.includes(name));
    if (!ref) throw invalid("no_target", t('There is no branch "{0}".', from));
    tips.set(from, ref);
  }
  return (worktree) => {
    const target = from ?? worktree.target;
    const tip = tips.get(target ?? "");
    if (!target || !tip) throw noTarget(worktree.name, target);
    return { target, tip };
  };
}

/** `origin/fix` names its remote. For `fix` it is the one that the branch follows. */
async function fetchBranch(repo: Repository, given: string, controls: Controls): Promise<void> {
  const [remotes, config] = await Promise.all([
    repo.git.lines(["remote"]),
    readGitConfig(repo.git, "^branch\\..*\\.remote$"),
  ]);
  const name = shortRefName(given);
  const named = remotes.find((it) => name.startsWith(`${it}/`));
  const branch = named ? name.slice(named.length + 1) : name;
  const remote =
    named ??
    [config.get(`branch.${name}.remote`), "origin"].find((it) => it && remotes.includes(it));
  if (!remote || !(await isValidBranchName(repo.git, branch))) return;
  if ((await fetchRemoteBranch(repo.git, { remote, branch }, controls)) === "absent" && named) {
    throw invalid("no_target", t('There is no branch "{0}".', given));
  }
}
