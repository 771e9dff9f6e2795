import { readGitConfig } from "../git/config";
import { fetchRemoteBranch, trackingRef } from "../git/remote-branch";
import { resolveCommit } from "../git/rev-parse";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { hasErrorCode, toWtaskError, type WtaskError } from "../shared/errors";
import { t } from "../shared/text";
import { followRemoteDefault } from "../worktrees/remote-default";
import { surveyWorktrees } from "../worktrees/survey";
import { defaultBranch, targetFinder } from "../worktrees/target";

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
  for (const target of [...targets].filter((name) => name !== null)) {
    const likely = [followed.get(`branch.${target}.remote`), "origin", "upstream"];
    for (const remote of remotes.filter((it) => remotes.length === 1 || likely.includes(it))) {
      if (unreachable.has(remote)) continue;
      const wanted = { remote, branch: target };
      try {
        const outcome = await fetchRemoteBranch(repo.git, wanted, controls);
        if (outcome === "fetched") fetched.push(`${remote}/${target}`);
        else if (outcome === "skipped") {
          unreachable.add(remote);
          repo.warn(t("{0} is used as last fetched.", remote));
        } else if (target === fallback && (await resolveCommit(repo.git, trackingRef(wanted)))) {
          // The remote once had it, so it has been renamed.
          const renamed = await followRemoteDefault(repo, remote, target, controls);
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
