import { askDefaultBranch, fetchRemoteBranch, trackingRef } from "../git";
import type { Repository } from "../repository";
import { t, type Controls } from "../shared";
import type { WorktreeRecord } from "../store";
import { configuredTarget } from "./target";

/**
 * Fetches the branch that the remote calls its default now, and returns it. It is recorded as
 * `git remote set-head --auto` would, as git keeps the name from the time of the clone.
 */
export async function followRemoteDefault(
  repo: Repository,
  remote: string,
  former: string | null,
  controls: Controls,
): Promise<string | null> {
  const branch = await askDefaultBranch(repo.git, remote, controls);
  if (!branch) return null;
  if ((await fetchRemoteBranch(repo.git, { remote, branch }, controls)) === "absent") return null;
  const head = trackingRef({ remote, branch: "HEAD" });
  await repo.git.run(["symbolic-ref", head, trackingRef({ remote, branch })]);
  if (former !== null && former !== branch) {
    repo.warn(
      t(
        'The default branch of {0} is now "{1}", not "{2}". Your local branches keep their names.',
        remote,
        branch,
        former,
      ),
    );
  }
  return branch;
}

/** The same for a `former` that the remote had and has lost. Work that was meant for it follows. */
export async function followRename(
  repo: Repository,
  remote: string,
  former: string,
  controls: Controls,
): Promise<string | null> {
  const branch = await followRemoteDefault(repo, remote, former, controls);
  if (!branch || (await configuredTarget(repo)) === former) return branch;
  const follows = (it: WorktreeRecord): boolean => it.target === former && it.branch !== branch;
  if (!repo.store.ledger().worktrees.some(follows)) return branch;
  await repo.store.transact((tx) => {
    for (const record of tx.ledger.worktrees.filter(follows)) record.target = branch;
  });
  repo.warn(t('Worktrees that had the target "{0}" now have "{1}".', former, branch));
  return branch;
}
