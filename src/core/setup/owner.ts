import { join } from "node:path";
import { readGitLink } from "../git";
import type { Repository } from "../repository";
import { exists, foldersOf } from "../system";

/** The repository whose ignore rules govern a path: the checkout's own, or a submodule. */
export interface Owner {
  /** Empty, or the submodule's path and a slash. */
  prefix: string;
  /** Has its `info/exclude`. */
  gitDir: string;
}

export function ownerOf(repo: Repository, top: string, path: string): Owner {
  const submodule = submoduleOf(top, path);
  if (submodule === undefined) return { prefix: "", gitDir: repo.commonDir };
  const folder = join(top, submodule);
  return { prefix: `${submodule}/`, gitDir: readGitLink(folder) ?? join(folder, ".git") };
}

/** The innermost folder above the path that is a checkout of its own. */
export function submoduleOf(top: string, path: string): string | undefined {
  return foldersOf(path).findLast((folder) => exists(join(top, folder, ".git")));
}
