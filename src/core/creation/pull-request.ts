import { fetchPullTip, resolveCommit, type GitSettings } from "../git";
import { defaultBranch, pullSourceOf, type PullSource } from "../model";
import type { Repository } from "../repository";
import { invalid, shorten, t } from "../shared";
import { remoteFollowedBy } from "./remote-start";
import type { StartContext, StartPoint, StartRequest } from "./start";

export interface PullRequestAddress {
  number: number;
  /** Host and path of the project, from a URL. */
  project?: string;
}

/** The word before the number in an address, by host. */
const PAGES = [
  "pull", // GitHub
  "merge_requests", // GitLab
  "pulls", // Gitea, Forgejo
  "pull-request", // Pagure
  "pull-requests", // Bitbucket
  "pullrequest", // Azure DevOps
];

const ADDRESS = new RegExp(
  `^(https?://[^\\s?#]+?)(?:/-)?/(?:${PAGES.join("|")})/([1-9]\\d{0,9})(?:[/?#]\\S*)?$`,
);

/** Reads `12`, `#12`, `!12`, or the URL of a pull request's page. */
export function parsePullRequest(text: string): PullRequestAddress {
  const plain = /^[#!]?([1-9]\d{0,9})$/.exec(text.trim());
  if (plain) return { number: Number(plain[1]) };
  const url = ADDRESS.exec(text.trim());
  if (url) return { number: Number(url[2]), project: projectOf(String(url[1])) };
  throw invalid(
    "invalid_pull_request",
    t('"{0}" is not the number or the URL of a pull request.', shorten(text, 200)),
  );
}

export function isPullRequestAddress(_: Repository, text: string): boolean {
  return ADDRESS.test(text.trim());
}

export async function fetchPullRequest(
  repo: Repository,
  { pr, name, newBranch }: StartRequest & { pr: string },
  context: StartContext,
): Promise<StartPoint> {
  const { number, project } = parsePullRequest(pr);
  const settings = await context.settings;
  const remote = await findRemote(repo, settings, project);
  const address = `${pr} ${String(settings.values.get(`remote.${remote}.url`))}`;

  context.controls.onProgress?.(t("Fetching pull request {0} from {1}…", number, remote));
  for (const ref of refsToTry(number, address)) {
    const commit = await fetchPullTip(repo.git, { remote, ref }, context.controls);
    if (!commit) continue;
    const pullSource = { remote, ref, tips: [commit], pushed_to: null };
    const start = { base: { ref, commit }, pullRequest: number, pullSource };
    const left = await leftBranch(repo, pullSource, name ?? `pr-${number}`);
    return left && (newBranch ?? left.existingBranch) === left.existingBranch
      ? { ...start, ...left }
      : start;
  }
  throw invalid(
    "unknown_pull_request",
    /bitbucket\.org/.test(address)
      ? t("Bitbucket Cloud publishes no ref for a pull request. Continue on its branch instead.")
      : t('The remote "{0}" has no pull request {1}.', remote, number),
  );
}

/** The likeliest first, as each costs a connection. */
function refsToTry(number: number, address: string): string[] {
  if (/\/_git\/|dev\.azure\.com|visualstudio\.com/.test(address))
    return [`refs/pull/${number}/merge`];
  const [usual, gitlab, bitbucket] = [
    `refs/pull/${number}/head`,
    `refs/merge-requests/${number}/head`,
    `refs/pull-requests/${number}/from`,
  ] as const;
  if (/gitlab|merge_requests/.test(address)) return [gitlab, usual, bitbucket];
  return /\/pull-requests\/|\/scm\//.test(address)
    ? [bitbucket, usual, gitlab]
    : [usual, gitlab, bitbucket];
}

/** The branch that a removed worktree of this pull request has left, with any local work on it. */
async function leftBranch(
  repo: Repository,
  wanted: PullSource,
  name: string,
): Promise<Pick<StartPoint, "base" | "existingBranch" | "pullSource"> | null> {
  const records = repo.store.ledger().worktrees.filter((it) => it.name === name);
  const record = records.at(-1);
  const source = record && pullSourceOf(record);
  if (!record?.branch || !source || !isSamePull(source, wanted)) return null;
  if (records.some(({ status }) => status !== "removed")) return null;
  const commit = await resolveCommit(repo.git, `refs/heads/${record.branch}`);
  if (!commit) return null;
  const pullSource = { ...source, remote: wanted.remote };
  return { base: { ref: wanted.ref, commit }, existingBranch: record.branch, pullSource };
}

export function isSamePull(stored: PullSource, wanted: PullSource): boolean {
  return stored.ref === wanted.ref && (stored.remote ?? wanted.remote) === wanted.remote;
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
  return (
    address
      .replace(/(\.git)?\/*$/, "")
      .toLowerCase()
      // Bitbucket's and Azure's pages and clone addresses spell one project in several ways.
      .replace(/\/projects\/([^/]+)\/repos\/([^/]+)$/, "/$1/$2")
      .replace(/\/users\/([^/]+)\/repos\/([^/]+)$/, "/~$1/$2")
      .replace(/\/scm(\/[^/]+\/[^/]+)$/, "$1")
      .replace(/^ssh\.(dev\.azure\.com)\/v3\//, "$1/")
      .replace("/_git/", "/")
  );
}
