import { accessSync, constants, lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Config } from "../config/definition";
import { excludePath } from "../git/exclude";
import type { Repository } from "../repository";
import { ifPresent } from "../shared/files";
import { canonical, isInside } from "../shared/paths";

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
  // A link does not count: a clone could bring one that points anywhere.
  if (ifPresent(() => lstatSync(inside))?.isDirectory()) return inside;
  const beside = besideRepository(repo, "worktrees");
  return ifPresent(() => statSync(beside)) || canHoldSiblings(dirname(beside), home)
    ? canonical(beside)
    : inside;
}

/** `<parent>/<repo>.<suffix>`. A submodule's goes beside its superproject, to leave that clean. */
export function besideRepository(repo: Repository, suffix: string): string {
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
    excludePath(repo.commonDir, relative(repo.mainPath, root).replaceAll(sep, "/"));
  }
}

/** The main checkout; for a bare repository its folder, or the project folder around `.bare`. */
function repositoryHome({ mainPath, commonDir }: Repository): string {
  return mainPath ?? (basename(commonDir).startsWith(".") ? dirname(commonDir) : commonDir);
}

/** In a dev container, the parent is another mount that goes when the container does. */
function canHoldSiblings(parent: string, home: string): boolean {
  try {
    accessSync(parent, constants.W_OK);
    return statSync(parent).dev === statSync(home).dev;
  } catch {
    return false;
  }
}
