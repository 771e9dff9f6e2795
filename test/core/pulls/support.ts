import * as fs from "node:fs";
import { join } from "node:path";
import { openManager } from "../../support/manager";
import { cloneRepository, commit, git, makeRepository, write } from "../../support/sandbox";

/** A host with pull request 7 from the branch `fix`, in the project itself or in a fork. */
export async function withPullRequest({ inFork = false, ref = "refs/pull/7/head" } = {}) {
  const start = makeRepository({ ".worktreeinclude": ".env\n" });
  const host = cloneRepository(start, "--bare");
  const fork = inFork ? cloneRepository(host, "--bare") : host;
  const author = cloneRepository(fork);
  git(author, "switch", "-c", "fix");
  const publish = () => {
    git(author, "push", "--force", "origin", "fix");
    git(author, "push", "--force", host, `fix:${ref}`);
    return git(author, "rev-parse", "HEAD");
  };
  const gain = (files: Record<string, string>) => {
    commit(author, files, "Theirs");
    return publish();
  };
  const first = gain({ "theirs.txt": "1\n" });
  const main = cloneRepository(host);
  write(main, { ".env": "secret" });
  const { manager, warnings } = await openManager(main);
  const create = async (request = {}, trust = false) =>
    (await manager.workflows.createAndSetUp({ pr: "7", trust, ...request }, { trust })).worktree;
  const update = (options = {}) => manager.integration.updateFromTarget("pr-7", options);
  return { host, fork, author, main, manager, warnings, first, publish, gain, create, update };
}

export const has = (folder: string, file: string) => fs.existsSync(join(folder, file));
export const headOf = (folder: string) => git(folder, "rev-parse", "HEAD");
export const subjects = (folder: string) => git(folder, "log", "--format=%s").split("\n");
export const branchesOf = (folder: string) =>
  git(folder, "branch", "--format=%(refname:short)").split("\n");
