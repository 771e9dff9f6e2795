import { fetchRemoteBranch, readGitConfig, trackingRef, type RemoteBranch } from "../git";
import {
  branchOfRef,
  defaultBranch,
  followRename,
  readTargetRefs,
  surveyWorktrees,
  targetFinder,
  USUAL_DEFAULTS,
} from "../model";
import type { Repository } from "../repository";
import { hasErrorCode, t, toWtaskError, type Controls, type WtaskError } from "../shared";

/** Updates the remotes' copies of the targets, and no local branch. Returns their names. */
export async function fetchTargets(repo: Repository, controls: Controls = {}): Promise<string[]> {
  const [all, remotes, followed, fallback] = await Promise.all([
    surveyWorktrees(repo),
    repo.git.lines(["remote"]),
    readGitConfig(repo.git, "^branch\\..*\\.remote$"),
    defaultBranch(repo),
  ]);
  const live = all.filter(({ record }) => record.status !== "removed");
  const targets = new Set([fallback, ...live.map(await targetFinder(repo, live))]);
  const fetched: string[] = [];
  const failures: WtaskError[] = [];
  // A remote that has failed or was given up on is not waited for again.
  const unreachable = new Set<string>();
  /** For a branch that the remote lacks: whether it was once the default one there. */
  const wasDefault = async (wanted: RemoteBranch): Promise<boolean> => {
    const { remote, branch } = wanted;
    // The user may have followed the rename already, from one usual name to another.
    const areUsual = [branch, fallback ?? ""].every((name) => USUAL_DEFAULTS.includes(name));
    if (branch !== fallback && !areUsual) return false;
    const refs = (await readTargetRefs(repo, [branch])).get(branch) ?? [];
    return (
      refs.length === 0 ||
      refs.some(({ name }) => name === trackingRef(wanted)) ||
      followed.get(`branch.${branch}.remote`) === remote
    );
  };
  for (const [own, copies] of await readTargetRefs(repo, [...targets])) {
    const upstream = copies.find(({ name }) => name === copies[0]?.upstream);
    const target = (upstream && branchOfRef(upstream.name)) ?? own;
    const likely = [followed.get(`branch.${own}.remote`), "origin", "upstream"];
    for (const remote of remotes.filter((it) => remotes.length === 1 || likely.includes(it))) {
      if (unreachable.has(remote) || fetched.includes(`${remote}/${target}`)) continue;
      const wanted = { remote, branch: target };
      try {
        const outcome = await fetchRemoteBranch(repo.git, wanted, controls);
        if (outcome === "fetched") fetched.push(`${remote}/${target}`);
        else if (outcome === "skipped") {
          unreachable.add(remote);
          repo.warn(t("{0} is used as last fetched.", remote));
        } else if (await wasDefault(wanted)) {
          const renamed = await followRename(repo, remote, target, controls);
          if (renamed) fetched.push(`${remote}/${renamed}`);
        }
      } catch (thrown) {
        if (hasErrorCode(thrown, "cancelled")) throw thrown;
        unreachable.add(remote);
        failures.push(toWtaskError(thrown));
      }
    }
  }
  if (failures[0] && fetched.length === 0) throw failures[0];
  for (const { message } of failures) repo.warn(message);
  return [...new Set(fetched)];
}
