import { hasErrorCode, t, type Controls } from "../shared";
import { fetchEnvironment, fetchRefspec } from "./fetch-refspec";
import { resolveCommit } from "./rev-parse";
import type { Git } from "./runner";
import { waitForRemote } from "./slow-remote";

export interface RemoteBranch {
  remote: string;
  branch: string;
}

export function trackingRef({ remote, branch }: RemoteBranch): string {
  return `refs/remotes/${remote}/${branch}`;
}

/** Updates our copy of a remote's branch. `skipped` is the user's choice of the copy as it is. */
export async function fetchRemoteBranch(
  git: Git,
  wanted: RemoteBranch,
  controls: Controls,
): Promise<"fetched" | "absent" | "skipped"> {
  const { remote, branch } = wanted;
  const ref = trackingRef(wanted);
  controls.onProgress?.(t("Fetching {0}…", `${remote}/${branch}`));
  const skipper = new AbortController();
  const wayOut = (await resolveCommit(git, ref))
    ? {
        label: t("Use the Last Fetched"),
        hint: lastFetchedHint(wanted),
        take: () => skipper.abort(),
      }
    : undefined;
  const signal = AbortSignal.any([skipper.signal, ...(controls.signal ? [controls.signal] : [])]);
  try {
    const fetching = fetchRefspec(git, remote, `+refs/heads/${branch}:${ref}`, signal);
    return (await waitForRemote(remote, controls, fetching, wayOut)) ? "fetched" : "absent";
  } catch (error) {
    if (hasErrorCode(error, "cancelled") && !controls.signal?.aborted) return "skipped";
    throw error;
  }
}

export function lastFetchedHint({ remote, branch }: RemoteBranch): string {
  return `To use ${remote}/${branch} as last fetched, run the command again without --fetch.`;
}

/** The branch that the remote itself calls its default now. */
export async function askDefaultBranch(
  git: Git,
  remote: string,
  controls: Controls,
): Promise<string | undefined> {
  const asking = git.text(["ls-remote", "--symref", "--", remote, "HEAD"], {
    signal: controls.signal,
    env: fetchEnvironment(),
  });
  const answer = await waitForRemote(remote, controls, asking);
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(answer)?.[1];
}
