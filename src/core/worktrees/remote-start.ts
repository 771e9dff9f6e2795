import { fetchEnvironment, fetchRefspec } from "../git/fetch-refspec";
import { isValidBranchName, listRefs } from "../git/refs";
import type { Repository } from "../repository";
import type { GitSettings } from "../setup/git-settings";
import type { Controls } from "../shared/controls";
import { invalid } from "../shared/errors";
import { t } from "../shared/text";
import type { StartContext } from "./start-point";
import { defaultBranch } from "./target";

/** The full ref of the remote's default branch; with no remote, of the local one. */
export async function freshRef(
  repo: Repository,
  context: StartContext,
  fetch: boolean,
): Promise<string> {
  const [usual, settings] = await Promise.all([defaultBranch(repo), context.settings]);
  const remote = remoteFollowedBy(usual, settings);
  if (!remote) return usual ? `refs/heads/${usual}` : "HEAD";

  const prefix = `refs/remotes/${remote}/`;
  const refs = await listRefs(repo.git, `${prefix}HEAD`, ...(usual ? [prefix + usual] : []));
  const known =
    refs.find(({ pointsAt }) => pointsAt.startsWith(prefix))?.pointsAt ??
    refs.find(({ name }) => name === prefix + String(usual))?.name;
  if (known && !fetch) return known;
  const branch =
    known?.slice(prefix.length) ??
    (await askDefaultBranch(repo, remote, context.controls)) ??
    usual;
  if (!branch) throw invalid("unknown_ref", t('The remote "{0}" has no default branch.', remote));
  await fetchBranch(repo, remote, branch, context.controls);
  return prefix + branch;
}

/** Fetches `origin/x`, or for a plain `x` the usual remote's branch of that name. Returns its ref. */
export async function fetchNamedBranch(
  repo: Repository,
  given: string,
  context: StartContext,
): Promise<string> {
  const settings = await context.settings;
  const name = given.replace(/^refs\/(heads|remotes)\//, "");
  const prefixed = settings.remotes.find((remote) => name.startsWith(`${remote}/`));
  const branch = prefixed ? name.slice(prefixed.length + 1) : name;
  const remote = prefixed ?? remoteFollowedBy(branch, settings);
  if (!remote || !(await isValidBranchName(repo.git, branch))) {
    throw invalid(
      "nothing_to_fetch",
      t('"{0}" is not a remote\'s branch, so it cannot be fetched.', given),
      { hint: "Add --fresh, or name the branch with --from or --branch." },
    );
  }
  await fetchBranch(repo, remote, branch, context.controls);
  return `refs/remotes/${remote}/${branch}`;
}

/** In a fork, `origin` is stale, and the default branch follows another remote. */
export function remoteFollowedBy(
  branch: string | null,
  { remotes, values }: GitSettings,
): string | undefined {
  const followed = branch ? values.get(`branch.${branch}.remote`) : undefined;
  return [followed, "origin", remotes[0]].find((remote) => remote && remotes.includes(remote));
}

function fetchBranch(
  repo: Repository,
  remote: string,
  branch: string,
  controls: Controls,
): Promise<void> {
  controls.onProgress?.(t("Fetching {0}…", `${remote}/${branch}`));
  return fetchRefspec(
    repo.git,
    remote,
    `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`,
    controls.signal,
  );
}

async function askDefaultBranch(
  repo: Repository,
  remote: string,
  { signal }: Controls,
): Promise<string | undefined> {
  const answer = await repo.git.text(["ls-remote", "--symref", "--", remote, "HEAD"], {
    signal,
    env: fetchEnvironment(),
  });
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(answer)?.[1];
}
