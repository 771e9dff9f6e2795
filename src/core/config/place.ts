import { accessSync, constants, lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { excludePath } from "../git";
import type { Repository } from "../repository";
import {
  canonical,
  ifPresent,
  isInside,
  isPlainFolder,
  samePath,
  slashed,
  userFolder,
} from "../system";
import type { Config } from "./definition";

/** The folder that new worktrees go into. It may not exist yet. */
export function worktreeRoot(repo: Repository, config: Pick<Config, "root">): string {
  const home = repositoryHome(repo);
  if (config.root !== undefined) {
    const expanded = config.root
      .replace(/^~(?=$|[/\\])/, () => homedir())
      .replaceAll("${repo}", () => repositoryName(repo));
    return canonical(resolve(home, expanded));
  }
  const inside = join(home, ".worktrees");
  const found = ifPresent(() => lstatSync(inside));
  if (found?.isDirectory()) return inside;
  const beside = besideRepository(repo, "worktrees");
  // A link is never followed: a clone could bring one that points anywhere.
  return found || canBeUsed(beside, home) ? canonical(beside) : inside;
}

/** A stranger's code goes where it inherits no workspace trust from the root or the main checkout. */
export function pullRequestRoot(repo: Repository, config: Pick<Config, "root">): string {
  const beside = canonical(besideRepository(repo, "pull-requests"));
  const usable =
    canBeUsed(beside, repositoryHome(repo)) && !isInside(worktreeRoot(repo, config), beside);
  return usable
    ? beside
    : canonical(
        join(userFolder("state"), "pull-requests", repositoryHome(repo).replace(/[/\\:]+/g, "+")),
      );
}

/** Whether a repository's own file may choose this root. */
export function mayRepositoryName(repo: Repository, root: string): boolean {
  const home = repositoryHome(repo);
  const path = worktreeRoot(repo, { root });
  if (samePath(path, canonical(besideRepository(repo, "worktrees")))) return true;
  return (
    isInside(home, path) && isPlainFolder(relative(home, path)) && !isInside(repo.commonDir, path)
  );
}

/** `<parent>/<repo>.<suffix>`. A submodule's goes beside its superproject, to leave that clean. */
function besideRepository(repo: Repository, suffix: string): string {
  const name = `${repositoryName(repo)}.${suffix}`;
  const superproject = /^(.*?)[/\\]\.git[/\\](?:.*[/\\])?modules[/\\]/.exec(repo.commonDir)?.[1];
  return superproject ? `${superproject}-${name}` : join(dirname(repositoryHome(repo)), name);
}

export function repositoryName(repo: Repository): string {
  const name = basename(repositoryHome(repo));
  return repo.mainPath ? name : name.replace(/\.git$/, "");
}

/** Keeps a root that is inside the main checkout out of its `git status`. */
export function hideRoot(repo: Repository, root: string): void {
  if (repo.mainPath && isInside(repo.mainPath, root)) {
    excludePath(repo.commonDir, slashed(relative(repo.mainPath, root)));
  }
}

/** The main checkout; for a bare repository its folder, or the project folder around `.bare`. */
function repositoryHome({ mainPath, commonDir }: Repository): string {
  return mainPath ?? (basename(commonDir).startsWith(".") ? dirname(commonDir) : commonDir);
}

/** In a dev container, the parent is another mount that goes when the container does. */
function canBeUsed(beside: string, home: string): boolean {
  const parent = dirname(beside);
  try {
    if (ifPresent(() => statSync(beside))) return true;
    accessSync(parent, constants.W_OK);
    return statSync(parent).dev === statSync(home).dev;
  } catch {
    return false;
  }
}
