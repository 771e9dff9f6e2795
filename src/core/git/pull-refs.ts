import type { Controls } from "../shared";
import { uniqueKey } from "../system";
import { fetchEnvironment, fetchRefspec } from "./fetch-refspec";
import { deleteRef } from "./refs";
import { resolveCommit } from "./rev-parse";
import type { Git } from "./runner";
import { waitForRemote } from "./slow-remote";

/** A fetch lands in a ref that starts so, which no push publishes. It is deleted once it is read. */
export const FETCH_REFS = "refs/wtask-fetch-";

/** Fetches a pull request's newest commit. Null if the remote has no such ref. */
export async function fetchPullTip(
  git: Git,
  { remote, ref }: { remote: string; ref: string },
  controls: Controls,
): Promise<string | null> {
  const own = `${FETCH_REFS}${uniqueKey()}`;
  const fetching = fetchRefspec(git, remote, `${ref}:${own}`, controls.signal);
  if (!(await waitForRemote(remote, controls, fetching))) return null;
  const commit = await resolveCommit(git, own);
  if (!commit) return null;
  await deleteRef(git, own, commit);
  // Azure DevOps publishes only its trial merge into the target.
  return ref.endsWith("/merge") ? resolveCommit(git, `${commit}^2`) : commit;
}

/** The commits of the refs that a remote has now, by their full names. */
export async function listRemoteRefs(
  git: Git,
  remote: string,
  pattern: string,
  controls: Controls,
): Promise<Map<string, string>> {
  const asking = git.lines(["ls-remote", "--", remote, pattern], {
    signal: controls.signal,
    env: fetchEnvironment(),
  });
  const lines = await waitForRemote(remote, controls, asking);
  return new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
}
