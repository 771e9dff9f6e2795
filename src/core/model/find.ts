import { resolve } from "node:path";
import type { Repository } from "../repository";
import { altersFiles, invalid, refused, shellWord, shorten, t } from "../shared";
import { canonical, samePath } from "../system";
import type { WorktreeFacts } from "./facts";
import { surveyFor } from "./survey";

export type UsableWorktree = WorktreeFacts & { gitDir: string };

const MAX_PATH_LENGTH = 4096;
const MAX_SUGGESTED = 3;

/** Finds by name, path or key. A live worktree wins over a removed one, and the latest removal over earlier ones. */
export function findWorktree(repo: Repository, all: WorktreeFacts[], name: string): WorktreeFacts {
  const live = all.filter((facts) => facts.record.status !== "removed");
  const matches = matching(repo, live, name);
  const paths = [...new Set(matches.map(({ path }) => path))];
  if (paths.length > 1) {
    throw invalid(
      "ambiguous_name",
      t('Several worktrees are called "{0}". Name one by its path:\n{1}', name, paths.join("\n")),
      { details: { paths } },
    );
  }
  const found = matches.find(({ gitDir }) => gitDir) ?? matches[0] ?? findRemoved(repo, all, name);
  if (found) return found;
  // A ledger that cannot be read may be why the name is unknown.
  repo.store.ledger();
  throw invalid("worktree_not_found", t('There is no worktree "{0}".', shorten(name, 200)), {
    hint: hintAtNames(live, name),
  });
}

function hintAtNames(live: readonly WorktreeFacts[], wanted: string): string {
  const start = wanted.slice(0, 3).toLowerCase();
  const alike = live
    .filter(({ name, branch }) => branch === wanted || name.toLowerCase().includes(start))
    .map(({ name }) => shellWord(name));
  if (alike.length === 0 || alike.length > MAX_SUGGESTED) return "wtask list";
  return `Did you mean ${alike.join(" or ")}?`;
}

export function findLive(repo: Repository, all: WorktreeFacts[], name: string): WorktreeFacts {
  const found = findWorktree(repo, all, name);
  if (found.record.status !== "removed") return found;
  throw refused("worktree_removed", t('The worktree "{0}" has been removed.', found.name), {
    hint: `wtask restore ${shellWord(found.name)}`,
  });
}

/** The latest removed worktree of that name, path or key. */
export function findRemoved(
  repo: Repository,
  all: WorktreeFacts[],
  name: string,
): WorktreeFacts | undefined {
  const removed = all.filter((facts) => facts.record.status === "removed");
  return matching(repo, removed, name)
    .sort((a, b) => (a.record.removed_at ?? 0) - (b.record.removed_at ?? 0))
    .at(-1);
}

/** What a use case works on when it is given no name. */
export function currentCheckout({ currentPath, openedFrom }: Repository): string {
  if (currentPath !== null) return currentPath;
  throw invalid("name_needed", t("{0} is not in a checkout. Name a worktree.", openedFrom));
}

/** Surveys, finds and checks, for a use case that only reads. */
export async function locateUsable(repo: Repository, name: string): Promise<UsableWorktree> {
  return requireUsable(findLive(repo, await surveyFor(repo, name), name));
}

export function requireLinked<T extends WorktreeFacts>(facts: T): T {
  if (!facts.main) return facts;
  throw refused("main_checkout", t("{0} is the main checkout, not a worktree.", facts.path));
}

/** The folder is there, is the one that git has registered, and nothing is being done to it. */
export function requireUsable(facts: WorktreeFacts): UsableWorktree {
  const { name, path, health, gitDir } = facts;
  if (facts.busyWith) {
    throw refused("worktree_busy", t('Another operation on "{0}" is still under way.', name));
  }
  if (health === "ok" && gitDir) return { ...facts, gitDir };
  let message = t('"{0}" has lost its link to the repository.', name);
  if (health === "missing") message = t('The folder of "{0}" is missing: {1}', name, path);
  if (health === "partial") message = t('An operation on "{0}" was interrupted.', name);
  throw refused("worktree_unhealthy", message, { hint: "wtask doctor", details: { health, path } });
}

/** For looking and for going in, which an integration under way does not mind. */
export function requireReadable(facts: WorktreeFacts): UsableWorktree {
  const { busyWith } = facts;
  return {
    ...requireUsable(altersFiles(busyWith) ? facts : { ...facts, busyWith: null }),
    busyWith,
  };
}

function matching(repo: Repository, among: WorktreeFacts[], name: string): WorktreeFacts[] {
  if (name === "" || name.length > MAX_PATH_LENGTH) return [];
  const named = among.filter((it) => !it.main && (it.name === name || it.record.key === name));
  if (named.length > 0) return named;
  const path = asPath(repo, name);
  return among.filter((it) => samePath(it.path, path) || it.name === name);
}

function asPath(repo: Repository, name: string): string {
  if (name === "." && repo.currentPath) return repo.currentPath;
  const path = resolve(repo.openedFrom, name);
  try {
    return canonical(path);
  } catch {
    // A name need not be a path that the system accepts.
    return path;
  }
}
