import { deleteRef, fetchRefspec, resolveCommit, waitForRemote, type GitSettings } from "../git";
import { defaultBranch } from "../model";
import type { Repository } from "../repository";
import { invalid, shorten, t } from "../shared";
import { uniqueKey } from "../system";
import { remoteFollowedBy } from "./remote-start";
import type { StartContext, StartPoint } from "./start";

/** A fetch lands in a ref that starts so, which no push publishes. It is deleted once it is read. */
export const FETCH_REFS = "refs/wtask-fetch-";

export interface PullRequestAddress {
  number: number;
  /** Host and path of the project, from a URL. */
  project?: string;
}

/** Reads `12`, `#12`, `!12`, or a GitHub or GitLab URL. */
export function parsePullRequest(text: string): PullRequestAddress {
  const plain = /^[#!]?([1-9]\d{0,9})$/.exec(text.trim());
  if (plain) return { number: Number(plain[1]) };
  const url =
    /^(https?:\/\/\S+?)(?:\/-)?\/(?:pull|merge_requests)\/([1-9]\d{0,9})(?:[/?#]\S*)?$/.exec(
      text.trim(),
    );
  if (url) return { number: Number(url[2]), project: projectOf(String(url[1])) };
  throw invalid(
    "invalid_pull_request",
    t('"{0}" is not the number or the URL of a pull request.', shorten(text, 200)),
  );
}

export async function fetchPullRequest(
  repo: Repository,
  text: string,
  context: StartContext,
): Promise<StartPoint> {
  const { number, project } = parsePullRequest(text);
  const settings = await context.settings;
  const remote = await findRemote(repo, settings, project);
  const sources = [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`];
  if (/gitlab|merge_requests/.test(text + String(settings.values.get(`remote.${remote}.url`))))
    sources.reverse();

  context.controls.onProgress?.(t("Fetching pull request {0} from {1}…", number, remote));
  const own = `${FETCH_REFS}${uniqueKey()}`;
  for (const source of sources) {
    const fetching = fetchRefspec(repo.git, remote, `${source}:${own}`, context.controls.signal);
    if (!(await waitForRemote(remote, context.controls, fetching))) continue;
    const commit = await resolveCommit(repo.git, own);
    if (!commit) continue;
    await deleteRef(repo.git, own, commit);
    return { base: { ref: source, commit }, pullRequest: number };
  }
  throw invalid(
    "unknown_pull_request",
    t('The remote "{0}" has no pull request {1}.', remote, number),
  );
}

async function findRemote(
  repo: Repository,
  settings: GitSettings,
  project: string | undefined,
): Promise<string> {
  const { remotes, values } = settings;
  if (project !== undefined) {
    const projects = remotes.map((remote) => projectOf(values.get(`remote.${remote}.url`) ?? ""));
    // An ssh alias hides the host, so the path alone is the second choice.
    const pathOf = (it: string): string => it.slice(it.indexOf("/"));
    const remote =
      remotes[projects.indexOf(project)] ?? remotes[projects.map(pathOf).indexOf(pathOf(project))];
    if (remote) return remote;
    throw invalid(
      "no_remote",
      t("None of this repository's remotes is {0}. Add it as a remote first.", project),
    );
  }
  // A fork's pull requests are in the project that it was forked from.
  const remote = remotes.includes("upstream")
    ? "upstream"
    : remoteFollowedBy(await defaultBranch(repo), settings);
  if (remote) return remote;
  throw invalid("no_remote", t("This repository has no remote to fetch a pull request from."));
}

/** `host/owner/name`, from an https, ssh or scp-like address. */
function projectOf(url: string): string {
  const address = url.includes("://")
    ? url.replace(/^[^/]*\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?/, "$1")
    : url.replace(/^(?:[^/]*@)?([^/:]*):\/?/, "$1/");
  return address.replace(/(\.git)?\/*$/, "").toLowerCase();
}
