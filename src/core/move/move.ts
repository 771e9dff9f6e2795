import { basename, dirname, join, resolve } from "node:path";
import { readConfig } from "../config";
import { listRefs, readGitConfig, shortRefName } from "../git";
import {
  beginOperation,
  branchFor,
  checkBranchFree,
  checkBranchName,
  checkName,
  checkNameFree,
  checkPathFree,
  findLive,
  folderFor,
  get,
  nameFault,
  recordOf,
  refuseIfLocked,
  requireLinked,
  requireUsable,
  surveyWorktrees,
  type UsableWorktree,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { invalid, refused, shellWord, t, toWtaskError } from "../shared";
import { liveLeases } from "../store";
import { canonical, exists, isInside, livenessOf, samePath, thisProcess } from "../system";
import { carryOutMove, type MoveIntent } from "./move-steps";

type Destination = Pick<MoveIntent, "to" | "name" | "branch">;

/** Moves the folder to exactly `path`, with its uncommitted work and its submodules. */
export function move(repo: Repository, name: string, path: string): Promise<Worktree> {
  return relocate(repo, name, (facts) => {
    if (path === "" || path.includes("\0")) {
      throw invalid("invalid_path", t("Name the folder to move it to."));
    }
    const to = canonical(resolve(repo.openedFrom, path));
    return { to, name: facts.name, branch: facts.branch };
  });
}

/** The folder and the branch follow if we named them after it; a published branch stays. */
export async function rename(repo: Repository, name: string, newName: string): Promise<Worktree> {
  checkName(newName);
  return relocate(repo, name, (facts, others) => renamed(repo, facts, others, newName));
}

/** Throws what would stop it whatever the new name or place, so that nobody is asked in vain. */
export async function checkRelocatable(
  repo: Repository,
  name: string,
  how: "rename" | "move",
): Promise<void> {
  const { facts, others } = findAmong(repo, await surveyWorktrees(repo), name);
  if (how === "move" || isNamedByUs(facts)) refuseIfHeld(repo, facts, others);
}

/** Why it cannot get this name, for showing while it is typed. */
export async function renameProblem(
  repo: Repository,
  name: string,
  newName: string,
): Promise<string | null> {
  try {
    checkName(newName);
    const { facts, others } = findAmong(repo, await surveyWorktrees(repo), name);
    checkMovable(repo, facts, others, (await renamed(repo, facts, others, newName)).to);
    return null;
  } catch (error) {
    return toWtaskError(error).message;
  }
}

/** Why this cannot be a worktree's name, for showing while it is typed. */
export function nameProblem(_repo: Repository, name: string): string | null {
  return nameFault(name);
}

async function relocate(
  repo: Repository,
  name: string,
  choose: (facts: UsableWorktree, others: WorktreeFacts[]) => Destination | Promise<Destination>,
): Promise<Worktree> {
  const { key, gitDir, intent } = await repo.store.transact(async (tx) => {
    const { facts, others } = findAmong(repo, await surveyWorktrees(repo, tx.ledger), name);
    const destination = await choose(facts, others);
    checkMovable(repo, facts, others, destination.to);

    const record = recordOf(tx, facts);
    const intent: MoveIntent = { ...destination, from: facts.path, from_branch: facts.branch };
    beginOperation(tx, record, "move", { ...intent });
    return { key: record.key, gitDir: facts.gitDir, intent };
  });
  await carryOutMove(repo, { key, gitDir }, intent);
  return get(repo, key);
}

function findAmong(
  repo: Repository,
  all: WorktreeFacts[],
  name: string,
): { facts: UsableWorktree; others: WorktreeFacts[] } {
  const found = requireLinked(findLive(repo, all, name));
  const others = all.filter((it) => it !== found && it.record.status !== "removed");
  return { facts: requireUsable(found), others };
}

async function renamed(
  repo: Repository,
  facts: WorktreeFacts,
  others: WorktreeFacts[],
  name: string,
): Promise<Destination> {
  checkNameFree(others, name);
  const to = isNamedByUs(facts) ? join(dirname(facts.path), folderFor(name)) : facts.path;
  return { to, name, branch: await branchAfterRename(repo, facts, name) };
}

function isNamedByUs({ name, path, record }: WorktreeFacts): boolean {
  return !record.foreign && basename(path) === folderFor(name);
}

function checkMovable(
  repo: Repository,
  facts: WorktreeFacts,
  others: WorktreeFacts[],
  to: string,
): void {
  if (samePath(to, facts.path)) return;
  refuseIfHeld(repo, facts, others);
  if (isInside(facts.path, to))
    throw invalid("invalid_path", t("A folder cannot move into itself."));
  checkPathFree(repo, others, to);
}

function refuseIfHeld(repo: Repository, facts: WorktreeFacts, others: WorktreeFacts[]): void {
  const { name, path } = facts;
  refuseIfLocked(facts);
  const nested = others.find((other) => isInside(path, other.path) && exists(other.path));
  if (nested) {
    throw refused("nested_worktree", t('"{0}" holds the worktree {1}.', name, nested.path));
  }
  // The window that asks for the move follows the folder by itself.
  const self = thisProcess();
  const user = liveLeases(repo.store).find(
    ({ kind, holder, path: held }) =>
      samePath(held, path) &&
      !(kind === "window" && holder.pid === self.pid && holder.started === self.started),
  );
  if (!user) return;
  if (user.kind === "server" && livenessOf(user.holder) === "live") {
    // It would go on serving from a path that is gone.
    throw refused("worktree_in_use", t('Stop the servers of "{0}" first.', name), {
      hint: `wtask stop ${shellWord(name)} --servers`,
    });
  }
  const message =
    user.kind === "window"
      ? t('"{0}" is open in another window. Close it, or do this from there.', name)
      : t('"{0}" is in use by {1}.', name, user.label);
  throw refused("worktree_in_use", message, {
    hint: `If that has ended on another machine or in a container: wtask lease break ${shellWord(name)}`,
  });
}

async function branchAfterRename(
  repo: Repository,
  { name, branch, head, record }: WorktreeFacts,
  newName: string,
): Promise<string | null> {
  const { branchPrefix } = readConfig(repo);
  const ours = !record.foreign && record.base?.ref !== branch;
  if (!ours || !head || branch !== branchFor(name, branchPrefix)) return branch;
  const [upstreams, refs] = await Promise.all([
    readGitConfig(repo.git, "^branch\\..*\\.merge$"),
    listRefs(repo.git, "refs/heads", `refs/remotes/*/${branch}`),
  ]);
  const published = refs.some((ref) => ref.name.startsWith("refs/remotes/"));
  if (published || upstreams.has(`branch.${branch}.merge`)) return branch;

  const wanted = branchFor(newName, branchPrefix);
  await checkBranchName(repo, wanted);
  const taken = refs.map((ref) => shortRefName(ref.name)).filter((other) => other !== branch);
  if (taken.includes(wanted)) {
    throw refused("branch_exists", t('The branch "{0}" already exists.', wanted));
  }
  checkBranchFree(taken, wanted, newName);
  return wanted;
}
