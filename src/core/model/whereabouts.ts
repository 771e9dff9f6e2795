import { basename, dirname, join, sep } from "node:path";
import { readConfig, worktreeRoot } from "../config";
import { listRegistrations, readGitLink } from "../git";
import type { Repository } from "../repository";
import { canonical, exists, listIfPresent, samePath } from "../system";
import type { WorktreeFacts } from "./facts";
import { readKey } from "./survey";

/** How many folders up a repository and its worktrees are assumed to have moved together. */
const NEARBY = 3;

/** The folder that a disconnected worktree can be tied to without asking, or null. */
export function folderOf(
  repo: Repository,
  all: readonly WorktreeFacts[],
  facts: WorktreeFacts,
): string | null {
  const { path } = facts;
  if (isFolderOf(facts, path) && !isReplaced(all, facts)) return path;
  const moved = findMovedFolder(repo, facts);
  if (moved && !all.some((it) => it.health === "ok" && it.gitDir && samePath(it.path, moved))) {
    return moved;
  }
  // With both links gone, it may be anybody's.
  return mayBeItsOwn(path) && (facts.gitDir ?? readGitLink(path)) ? path : null;
}

/** For the folder at a worktree's known path. An empty one is what an unplugged disk leaves. */
export function mayBeItsOwn(path: string): boolean {
  return listIfPresent(path).length > 0 && !isOwnedByAnother(path);
}

/** Git's record of the worktree at `path`. It stays the same when the folder moves. */
export function gitDirOf(_repo: Repository, path: string): string | null {
  return linkOf(path);
}

/** Git has forgotten it, and has another worktree at its path. */
export function isReplaced(all: readonly WorktreeFacts[], facts: WorktreeFacts): boolean {
  return !facts.gitDir && all.some(({ gitDir, path }) => gitDir && samePath(path, facts.path));
}

/** The one folder that a missing or broken worktree has evidently moved to, if there is one. */
function findMovedFolder(repo: Repository, facts: WorktreeFacts): string | null {
  const root = worktreeRoot(repo, readConfig(repo));
  const neighbours = [root, dirname(facts.path), dirname(root)].flatMap(childrenOf);
  const renamed = [repo.currentPath ?? [], neighbours]
    .flat()
    .filter((path) => facts.gitDir && samePath(linkOf(path) ?? "", facts.gitDir));
  const carriedAlong = [join(root, basename(facts.path)), ...samePlaceNearby(repo, facts.path)];
  const found = [...renamed, ...carriedAlong.filter((path) => isFolderOf(facts, path))];
  const distinct = new Set(found.map(canonical));
  distinct.delete(facts.path);
  return distinct.size === 1 ? ([...distinct][0] ?? null) : null;
}

/** Whether the folder's link leads to this worktree's record, here or where the repository was. */
export function isFolderOf({ gitDir, record, path: known }: WorktreeFacts, path: string): boolean {
  const link = linkOf(path);
  if (!link || basename(dirname(link)) !== "worktrees") return false;
  if (gitDir && samePath(link, gitDir)) return true;
  if (basename(link) !== basename(gitDir ?? known)) return false;
  // In a copy of the repository, the link still leads to the original, which must keep its folder.
  return !exists(link) || (readKey(link) === record.key && !isOwnedByAnother(path));
}

/** A repository of its own, or a checkout that some repository has registered here or is missing. */
function isOwnedByAnother(path: string): boolean {
  const link = linkOf(path);
  if (!link) return exists(join(path, ".git", "HEAD"));
  if (!exists(link)) return false;
  const owner = listRegistrations(dirname(dirname(link))).find((it) => samePath(it.gitDir, link));
  return !owner || (owner.path !== null && (samePath(owner.path, path) || !exists(owner.path)));
}

/** The end of the old path, under each folder around the repository's new place. */
function samePlaceNearby({ commonDir }: Repository, oldPath: string): string[] {
  const parts = oldPath.split(sep);
  const steps = Array.from({ length: NEARBY }, (_, index) => index + 1);
  return steps.flatMap((up) =>
    steps.map((kept) => join(commonDir, ...Array<string>(up).fill(".."), ...parts.slice(-kept))),
  );
}

// The search passes by folders that are none of our business, and may not be readable.

function linkOf(path: string): string | null {
  try {
    return readGitLink(path);
  } catch {
    return null;
  }
}

function childrenOf(folder: string): string[] {
  try {
    return listIfPresent(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
