import {
  fetchPullTip,
  isValidBranchName,
  listRemoteRefs,
  readGitConfig,
  type RemoteBranch,
} from "../git";
import { pullRequestHead } from "../hosts";
import { defaultBranch, remoteOfPull, type PullSource, type Worktree } from "../model";
import type { Repository } from "../repository";
import { hasErrorCode, invalid, refused, shellWord, t, type Controls } from "../shared";
import { unknownPullRemote } from "./update-pull";

/** The branch that a checked-out pull request is made from. Never one that does not exist. */
export async function branchOfPull(
  repo: Repository,
  worktree: Worktree,
  { source, to }: { source: PullSource; to: string | undefined },
  controls: Controls,
): Promise<RemoteBranch> {
  const remotes = await repo.git.lines(["remote"]);
  if (to !== undefined) return requireThere(repo, await parsePlace(repo, remotes, to), controls);
  const remote = await remoteOfPull(repo, source);
  const number = worktree.pull_request?.number ?? 0;
  const named = remote ? await askHost(repo, { remotes, remote, number }, controls) : null;
  const known = named ?? source.pushed_to;
  if (known) return requireThere(repo, known, controls);
  if (!remote) throw unknownPullRemote(worktree);

  const tip = await fetchPullTip(repo.git, { remote, ref: source.ref }, controls);
  const found = tip ? await branchesAt(repo, worktree, { remotes, remote, tip }, controls) : [];
  if (found.length === 1 && found[0]) return found[0];
  const branches = found.map((it) => `${it.remote}/${it.branch}`);
  const again = `wtask push ${shellWord(worktree.name)}`;
  throw refused(
    "pull_request_branch",
    found.length === 0
      ? t(
          "None of this repository's remotes has the branch of pull request {0}. It is in a fork, or has been merged or deleted. Nothing was pushed.",
          number,
        )
      : t(
          "Pull request {0} could come from any of {1}. Nothing was pushed.",
          number,
          branches.join(", "),
        ),
    {
      hint:
        found.length === 0
          ? `For a fork: git remote add NAME URL, then ${again}`
          : `${again} --to REMOTE/BRANCH`,
      details: { branches },
    },
  );
}

/** Null without gh or glab, or if they get no answer. */
async function askHost(
  repo: Repository,
  { remotes, remote, number }: { remotes: string[]; remote: string; number: number },
  controls: Controls,
): Promise<RemoteBranch | null> {
  const head = await pullRequestHead(repo, remote, number, controls);
  if (!head) return null;
  const { branch, url, open, canPush } = head;
  if (!open || !canPush) {
    throw refused(
      "pull_request_branch",
      open
        ? t(
            "You may not push to the branch of pull request {0}. Its author can allow that.",
            number,
          )
        : t("Pull request {0} is merged or closed. Nothing was pushed.", number),
    );
  }
  if (url === null) return { remote, branch };
  const config = await readGitConfig(repo.git, "^remote\\..*\\.url$");
  const fork = remotes.find((it) => config.get(`remote.${it}.url`) === url);
  // The address is shown and stored, so it must hold no token.
  return { remote: fork ?? url.replace(/^(https?:\/\/)[^/]*@/, "$1"), branch };
}

/** Git does not say which branch a pull request is from, only which are at its commit. */
async function branchesAt(
  repo: Repository,
  worktree: Worktree,
  { remotes, remote: home, tip }: { remotes: string[]; remote: string; tip: string },
  controls: Controls,
): Promise<RemoteBranch[]> {
  const found: RemoteBranch[] = [];
  for (const remote of remotes) {
    const refs = await listRemoteRefs(repo.git, remote, "refs/heads/*", controls).catch(
      (error: unknown) => {
        if (remote === home || hasErrorCode(error, "cancelled")) throw error;
        repo.warn(t('The remote "{0}" could not be asked for its branches.', remote));
        return new Map<string, string>();
      },
    );
    for (const [ref, commit] of refs) {
      if (commit === tip && ref.startsWith("refs/heads/"))
        found.push({ remote, branch: ref.slice("refs/heads/".length) });
    }
  }
  const targets = [
    await defaultBranch(repo),
    ...repo.store.ledger().worktrees.map((it) => it.target),
  ];
  // A target is at that commit once it has taken the pull request, and so are its copies in forks.
  if (found.some(({ remote, branch }) => remote === home && targets.includes(branch))) return [];
  // Version 0.2.0 pushed a copy under the worktree's own name.
  const copy = `pr-${String(worktree.pull_request?.number)}`;
  return found.filter(({ branch }) => branch !== worktree.branch || !branch.endsWith(copy));
}

async function parsePlace(repo: Repository, remotes: string[], to: string): Promise<RemoteBranch> {
  const remote = remotes.findLast((it) => to.startsWith(`${it}/`));
  const branch = to.slice(`${String(remote)}/`.length);
  if (remote && (await isValidBranchName(repo.git, branch))) return { remote, branch };
  throw invalid("unknown_branch", t('"{0}" is not a remote and a branch, such as origin/fix.', to));
}

async function requireThere(
  repo: Repository,
  place: RemoteBranch,
  controls: Controls,
): Promise<RemoteBranch> {
  const ref = `refs/heads/${place.branch}`;
  if ((await listRemoteRefs(repo.git, place.remote, ref, controls)).has(ref)) return place;
  throw refused(
    "pull_request_branch",
    t('{0} has no branch "{1}". Nothing was pushed.', place.remote, place.branch),
  );
}
