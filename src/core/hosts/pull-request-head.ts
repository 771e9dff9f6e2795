import type { Repository } from "../repository";
import { hasErrorCode, type Controls } from "../shared";
import { connect } from "./connect";
import type { HostHead } from "./host-api";
import { findRemotes, isSameProject, projectAt } from "./project";

export interface PullRequestHead extends Omit<HostHead, "source"> {
  /** The address of the fork that has the branch. Null if the remote itself has it. */
  url: string | null;
}

/** Where the host says that a pull request's branch is. Null if it cannot be asked. */
export async function pullRequestHead(
  repo: Repository,
  remote: string,
  number: number,
  controls: Controls = {},
): Promise<PullRequestHead | null> {
  const remotes = await findRemotes(repo);
  const place = remotes?.projects.get(remote);
  if (!remotes || !place) return null;
  try {
    const { source, ...head } = await connect(repo, place, controls).head(number);
    if (source === null) return { ...head, url: null, canPush: false };
    if (isSameProject(source, place.project)) return { ...head, url: null };
    // The same kind of address as the remote's, so that the user's key or login fits.
    const address = remotes.config.get(`remote.${remote}.url`) ?? "";
    const at = address.lastIndexOf(place.project);
    if (at < 0 || !projectAt(`https://${place.host}/${source}`)) return null;
    return {
      ...head,
      url: address.slice(0, at) + source + address.slice(at + place.project.length),
    };
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) throw error;
    return null;
  }
}
