import { readGitConfig } from "../git/config";
import { fetchRefspec } from "../git/fetch-refspec";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { hasErrorCode, toWtaskError, type WtaskError } from "../shared/errors";
import { t } from "../shared/text";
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
  for (const target of [...targets].filter((name) => name !== null)) {
    const likely = [followed.get(`branch.${target}.remote`), "origin", "upstream"];
    for (const remote of remotes.filter((it) => remotes.length === 1 || likely.includes(it))) {
      const copy = `${remote}/${target}`;
      controls.onProgress?.(t("Fetching {0}…", copy));
      try {
        const refspec = `+refs/heads/${target}:refs/remotes/${copy}`;
        await fetchRefspec(repo.git, remote, refspec, controls.signal);
        fetched.push(copy);
      } catch (thrown) {
        if (hasErrorCode(thrown, "cancelled")) throw thrown;
        const error = toWtaskError(thrown);
        if (!error.message.includes("couldn't find remote ref")) failures.push(error);
      }
    }
  }
  if (failures[0] && fetched.length === 0) throw failures[0];
  for (const { message } of failures) repo.warn(message);
  return fetched;
}
