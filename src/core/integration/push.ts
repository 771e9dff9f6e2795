import { isUntrusted } from "../config";
import {
  fetchEnvironment,
  Git,
  readGitConfig,
  waitForRemote,
  type GitResult,
  type RemoteBranch,
} from "../git";
import { notePushed } from "../hosts";
import {
  defaultBranch,
  describeWorktree,
  locateUsable,
  notePullSource,
  pullSourceOf,
  requireLinked,
} from "../model";
import type { Repository } from "../repository";
import { failed, invalid, refused, t, type Controls } from "../shared";
import { pageInAnswer, pullRequestPage } from "./pull-request-page";
import { branchOfPull } from "./push-destination";
import { findRewritten, offerToReplace, othersOnTop } from "./rewritten";
import { NO_HOOKS, withHooks } from "./strategies";
import { settleUncommitted, type UncommittedChoice } from "./uncommitted";

export interface Pushed {
  name: string;
  branch: string;
  remote: string;
  /** The page that opens a pull request; null if the host is not known. */
  url: string | null;
  /** The number of the checked-out pull request that got the commits. */
  pull_request?: number;
  /** The remote's former commit, if it was replaced. */
  replaced?: string;
}

export interface PushOptions extends UncommittedChoice {
  /**
   * Replace the commits on the remote that a rebase here has rewritten. Give the `commit` of the
   * refusal `push_rewritten` to replace only what the user has been shown.
   */
  replace?: boolean | string;
  /** For a checked-out pull request: its branch, as `remote/branch`, where git cannot tell. */
  to?: string;
}

/** Pushes a worktree's branch and nothing else: under its own name, or to its pull request's. */
export async function push(
  repo: Repository,
  wanted: string,
  options: PushOptions = {},
  controls: Controls = {},
): Promise<Pushed> {
  const facts = requireLinked(await locateUsable(repo, wanted));
  const worktree = await describeWorktree(repo, facts);
  const { name, path, branch, target, task_id } = worktree;
  if (!branch) throw refused("no_branch", t('"{0}" is not on a branch.', name));
  if (branch === (await defaultBranch(repo))) {
    throw refused(
      "default_branch",
      t("{0} is the default branch. A pull request needs a branch of its own.", branch),
    );
  }
  const git = repo.git.inCheckout(path);
  const config = await readGitConfig(git, "^(remote|branch)\\.");
  const source = pullSourceOf(facts.record);
  if (!source && options.to !== undefined) {
    throw invalid(
      "conflicting_options",
      t('"{0}" is not a pull request, so it is pushed under its own name.', name),
    );
  }
  const place = source
    ? await branchOfPull(repo, worktree, { source, to: options.to }, controls)
    : { remote: chooseRemote(config, branch), branch };
  const { remote } = place;
  await settleUncommitted(repo, [worktree], options, controls);

  controls.onProgress?.(t("Pushing {0} to {1}…", branch, remote));
  const sent = { branch, settings: isUntrusted(worktree) ? NO_HOOKS : [] };
  let result = await sendBranch(git, sent, place, null, controls);
  let replaced: string | null = null;
  if (isRejected(result)) {
    const rewritten = await findRewritten(git, place, { ...facts.record, branch }, controls);
    if (options.replace !== true && options.replace !== rewritten.commit)
      throw offerToReplace(name, place, rewritten);
    replaced = rewritten.commit;
    result = await sendBranch(git, sent, place, replaced, controls);
    if (isRejected(result)) throw othersOnTop(place);
  }
  const { exitCode, stdout, stderr } = result;
  if (exitCode !== 0) {
    const reason = `${stderr}${/^!.*\t(.*)/m.exec(stdout.toString())?.[1] ?? ""}`.trim();
    throw failed("push_failed", t("{0} could not be pushed to {1}:\n{2}", branch, remote, reason));
  }
  repo.store.log("worktree.push", {
    worktree: name,
    task_id,
    ...place,
    ...(replaced && { replaced }),
  });
  if (source) {
    // Commits that were only added stay the user's own, which a force push there must not drop.
    const tip = replaced ? await git.text(["rev-parse", `refs/heads/${branch}`]) : undefined;
    await notePullSource(repo, facts.record.key, { pushed_to: place, tip });
    return {
      name,
      ...place,
      url: null,
      pull_request: worktree.pull_request?.number,
      ...(replaced && { replaced }),
    };
  }
  await notePushed(repo, worktree, remote);
  const addresses = [
    config.get(`remote.${remote}.pushurl`) ?? config.get(`remote.${remote}.url`) ?? remote,
    await git.text(["remote", "get-url", "--push", "--", remote], { expect: [0, 2] }),
  ];
  const page = addresses.map((address) => pullRequestPage(address, branch, target)).find(Boolean);
  return { name, branch, remote, url: page ?? pageInAnswer(stderr), ...(replaced && { replaced }) };
}

/** With `replacing`, the remote takes it only while its branch is at that commit. */
function sendBranch(
  git: Git,
  sent: { branch: string; settings: readonly string[] },
  { remote, branch }: RemoteBranch,
  replacing: string | null,
  controls: Controls,
): Promise<GitResult> {
  const ref = `refs/heads/${branch}`;
  const force = replacing ? [`--force-with-lease=${ref}:${replacing}`] : [];
  const pushing = git.run(
    [
      ...sent.settings,
      // A mirror remote would force every ref.
      ...["--config-env", `remote.${remote}.mirror=WTASK_NO`],
      ...[
        "push",
        "--porcelain",
        "--no-follow-tags",
        ...force,
        "--",
        remote,
        `refs/heads/${sent.branch}:${ref}`,
      ],
    ],
    {
      ...withHooks({ signal: controls.signal }),
      env: { ...fetchEnvironment(), WTASK_NO: "false" },
      expect: [0, 1, 128],
    },
  );
  return waitForRemote(remote, controls, pushing);
}

function isRejected({ stdout }: GitResult): boolean {
  return /^!.*\[rejected\] \((non-fast-forward|fetch first|stale info)\)/m.test(stdout.toString());
}

/** The one that `git push` would choose; failing that, the only one. */
export function chooseRemote(config: Map<string, string>, branch: string): string {
  const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const chosen = [
    config.get(`branch.${branch}.pushremote`),
    config.get("remote.pushdefault"),
    config.get(`branch.${branch}.remote`),
    "origin",
    remotes.length === 1 ? remotes[0] : undefined,
  ].find((remote) => remote !== undefined && remotes.includes(remote));
  if (chosen) return chosen;
  throw refused(
    "no_remote",
    remotes.length === 0
      ? t("This repository has no remote to push to.")
      : t("This repository has several remotes. Choose one with git's remote.pushDefault setting."),
  );
}
