import { withParents } from "../merged";
import { get, list, type Worktree } from "../model";
import type { Repository } from "../repository";

/** The main checkout comes first. */
export async function listWithParents(
  repo: Repository,
  options?: { removed?: boolean },
): Promise<Worktree[]> {
  return withParents(repo, await list(repo, options));
}

/** Without a name, the checkout that the repository was opened from. */
export async function getWithParents(repo: Repository, name?: string): Promise<Worktree> {
  return (await withParents(repo, [await get(repo, name)]))[0] as Worktree;
}
