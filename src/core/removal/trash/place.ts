import { basename, dirname, join, relative, resolve } from "node:path";
import { readConfig, worktreeRoot } from "../../config";
import { readOwner } from "../../model";
import type { Repository } from "../../repository";
import { isKeptByAnother, mayBeAnothers, type WorktreeRecord } from "../../store";
import { exists, isInside, samePath } from "../../system";

/** Where new entries go: beside the worktrees, unless `git clean` or `git add` would reach there. */
export function trashFolder(repo: Repository): string {
  const [inRoot, inGitFolder] = trashFolders(repo);
  return isInCheckout(inRoot) ? inGitFolder : inRoot;
}

export function trashFolders(repo: Repository): [inRoot: string, inGitFolder: string] {
  return [join(rootOf(repo), ".wtask", "trash"), join(repo.store.folder, "trash")];
}

/** Whether git commands in some checkout, of any repository, take the entry for untracked files. */
export function isExposed(repo: Repository, entry: string): boolean {
  return !isInside(repo.commonDir, entry) && isInCheckout(dirname(entry));
}

/**
 * Finds an entry again after the repository has moved. A copy of the repository gets its own copy
 * of the entry, or else a folder that does not exist: never the one that the `original` has.
 */
export function locateEntry(
  repo: Repository,
  recorded: string,
): { folder: string; original: string | null } {
  if (readOwner(recorded)?.repository === repo.commonDir)
    return { folder: recorded, original: null };
  const id = basename(recorded);
  const [inRoot, inGitFolder] = trashFolders(repo);
  const found = [join(inGitFolder, id), join(inRoot, id), recorded].filter(exists);
  const own = found.find((folder) => !originalOf(repo, folder));
  const original = !own && found[0] ? originalOf(repo, found[0]) : null;
  return { folder: own ?? (original ? join(inGitFolder, id) : recorded), original };
}

/**
 * The repository that made an entry and has left its place, unless that is certainly this one or
 * the entry came along. It may be on an unplugged disk, with this one a copy of it.
 */
export function absentOwnerOf(repo: Repository, recorded: string): string | null {
  const owner = readOwner(recorded);
  if (!owner || locateEntry(repo, recorded).folder !== recorded) return null;
  return mayBeAnothers(repo.commonDir, owner) ? owner.repository : null;
}

/** A removed worktree's place moves along with its entry, if that leads to a place of ours. */
export function placeAfterMove(
  repo: Repository,
  path: string,
  { recorded, folder }: { recorded: string; folder: string },
): string {
  const kindOf = (entry: string): string => basename(dirname(dirname(entry)));
  if (recorded === folder || kindOf(recorded) !== kindOf(folder)) return path;
  const moved = resolve(folder, relative(recorded, path));
  return isOwnPlace(repo, dirname(moved)) ? moved : path;
}

/** The root, or a folder in the main checkout. */
export function isOwnPlace(repo: Repository, folder: string): boolean {
  return (
    samePath(folder, rootOf(repo)) || Boolean(repo.mainPath && isInside(repo.mainPath, folder))
  );
}

/** The entry that a record has, or that its removal is making. */
export function entryPathOf({ trash, operation }: WorktreeRecord): string | null {
  const path = trash?.path ?? (operation?.kind === "remove" && operation.details.entry);
  return typeof path === "string" ? path : null;
}

function originalOf({ commonDir }: Repository, entry: string): string | null {
  const owner = readOwner(entry)?.repository;
  const hasIt = (record: WorktreeRecord): boolean => samePath(entryPathOf(record) ?? "", entry);
  return owner && isKeptByAnother(commonDir, owner, hasIt) ? owner : null;
}

function rootOf(repo: Repository): string {
  return worktreeRoot(repo, readConfig(repo));
}

function isInCheckout(folder: string): boolean {
  const parent = dirname(folder);
  return parent !== folder && (exists(join(parent, ".git")) || isInCheckout(parent));
}
