import {
  askDefaultBranch,
  fetchRemoteBranch,
  isValidBranchName,
  lastFetchedHint,
  listRefs,
  resolveCommit,
  trackingRef,
  type GitSettings,
  type RemoteBranch,
} from "../git";
import { defaultBranch, followRemoteDefault, followRename } from "../model";
import type { Repository } from "../repository";
import { failed, invalid, t, toWtaskError, type Controls } from "../shared";
import type { StartContext } from "./start";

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
  const { controls } = context;
  const former = known?.slice(prefix.length);
  if (former && (!fetch || (await fetchBase(repo, { remote, branch: former }, controls))))
    return prefix + former;
  const branch = former
    ? await followRename(repo, remote, former, controls)
    : await followRemoteDefault(repo, remote, usual, controls);
  if (branch) return prefix + branch;
  // A server's HEAD may name a branch that was never pushed.
  if (usual && usual !== former && (await fetchBase(repo, { remote, branch: usual }, controls)))
    return prefix + usual;
  throw invalid("unknown_ref", t('The remote "{0}" has no default branch.', remote));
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
  const wanted = { remote, branch };
  if (await fetchBase(repo, wanted, context.controls)) return trackingRef(wanted);
  // It may be the default branch under its former name.
  const usual = await askDefaultBranch(repo.git, remote, context.controls);
  const message = usual
    ? t('{0} has no branch "{1}". Its default branch is "{2}".', remote, branch, usual)
    : t('{0} has no branch "{1}".', remote, branch);
  throw invalid("unknown_branch", message, {
    hint: "To start from the default branch, use --fresh --fetch.",
  });
}

/** In a fork, `origin` is stale, and the default branch follows another remote. */
export function remoteFollowedBy(
  branch: string | null,
  { remotes, values }: GitSettings,
): string | undefined {
  const followed = branch ? values.get(`branch.${branch}.remote`) : undefined;
  return [followed, "origin", remotes[0]].find((remote) => remote && remotes.includes(remote));
}

/** False if the remote has no such branch. */
async function fetchBase(
  repo: Repository,
  wanted: RemoteBranch,
  controls: Controls,
): Promise<boolean> {
  const copy = `${wanted.remote}/${wanted.branch}`;
  const outcome = await fetchRemoteBranch(repo.git, wanted, controls).catch(
    async (thrown: unknown) => {
      const { code, message, details } = toWtaskError(thrown);
      if (code === "cancelled" || !(await resolveCommit(repo.git, trackingRef(wanted))))
        throw thrown;
      throw failed(code, message, {
        hint: lastFetchedHint(wanted),
        details: { ...details, last_fetched: copy },
      });
    },
  );
  if (outcome === "skipped") repo.warn(t("{0} is used as last fetched.", copy));
  return outcome !== "absent";
}
