import { fetchEnvironment, readGitConfig, waitForRemote } from "../git";
import { defaultBranch, describeWorktree, locateUsable, requireLinked } from "../model";
import type { Repository } from "../repository";
import { failed, refused, t, type Controls } from "../shared";
import { pageInAnswer, pullRequestPage } from "./pull-request-page";
import { withHooks } from "./strategies";
import { settleUncommitted, type UncommittedChoice } from "./uncommitted";

export interface Pushed {
  name: string;
  branch: string;
  remote: string;
  /** The page that opens a pull request; null if the host is not known. */
  url: string | null;
}

/** Pushes a worktree's branch under its own name, never with force, and nothing else. */
export async function push(
  repo: Repository,
  wanted: string,
  choice: UncommittedChoice = {},
  controls: Controls = {},
): Promise<Pushed> {
  const worktree = await describeWorktree(repo, requireLinked(await locateUsable(repo, wanted)));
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
  const remote = chooseRemote(config, branch);
  await settleUncommitted(repo, [worktree], choice, controls);

  controls.onProgress?.(t("Pushing {0} to {1}…", branch, remote));
  const ref = `refs/heads/${branch}`;
  const pushing = git.run(
    [
      // A mirror remote would force every ref.
      ...["--config-env", `remote.${remote}.mirror=WTASK_NO`],
      ...["push", "--porcelain", "--no-follow-tags", "--", remote, `${ref}:${ref}`],
    ],
    {
      ...withHooks({ signal: controls.signal }),
      env: { ...fetchEnvironment(), WTASK_NO: "false" },
      expect: [0, 1, 128],
    },
  );
  const { exitCode, stdout, stderr } = await waitForRemote(remote, controls, pushing);
  if (/^!.*\[rejected\] \((non-fast-forward|fetch first)\)/m.test(stdout.toString())) {
    throw refused(
      "push_rejected",
      t(
        "{0} on {1} has commits that are not here. Pull them first; nothing was pushed.",
        branch,
        remote,
      ),
    );
  }
  if (exitCode !== 0) {
    const reason = `${stderr}${/^!.*\t(.*)/m.exec(stdout.toString())?.[1] ?? ""}`.trim();
    throw failed("push_failed", t("{0} could not be pushed to {1}:\n{2}", branch, remote, reason));
  }
  repo.store.log("worktree.push", { worktree: name, task_id, branch, remote });
  const addresses = [
    config.get(`remote.${remote}.pushurl`) ?? config.get(`remote.${remote}.url`) ?? remote,
    await git.text(["remote", "get-url", "--push", "--", remote], { expect: [0, 2] }),
  ];
  const page = addresses.map((address) => pullRequestPage(address, branch, target)).find(Boolean);
  return { name, branch, remote, url: page ?? pageInAnswer(stderr) };
}

/** The one that `git push` would choose; failing that, the only one. */
function chooseRemote(config: Map<string, string>, branch: string): string {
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
