import { posix } from "node:path";
import { listFolders } from "../checkout";
import { readConfig, type Config } from "../config";
import { readGitSettings, type GitSettings } from "../git";
import { branchMeantBy, checkName, checkTaskFields, findTask, type TaskFields } from "../model";
import type { Repository } from "../repository";
import { readIncludeFile } from "../setup";
import { invalid, t, type Controls } from "../shared";
import { isPlainFolder, normalizeFolder } from "../system";
import { withBlockers } from "./blocker-start";
import { readChanges, type CarriedChanges } from "./carry-changes";
import { parsePullRequest } from "./pull-request";
import type { StartPoint, StartRequest } from "./start";
import { resolveStartPoint } from "./start-point";

export interface CreateRequest extends StartRequest {
  taskId?: number;
  /** Makes it the attempt of this number at `taskId`, which is then not bound. */
  attempt?: number;
  /** A task to add and bind, only if the worktree comes to be. */
  newTask?: TaskFields;
  ephemeral?: boolean;
  /** Check out only these folders. Default: the configured ones. */
  sparse?: readonly string[];
  /** More ignored files to copy, as VS Code globs. */
  includeGlobs?: readonly string[];
  /** The user trusts the pull request's code. */
  trust?: boolean;
  /** Start a new branch even though a remote has one of that name. Default: if a base is named. */
  ignoreRemoteBranch?: boolean;
}

/** All that can be found out and checked before the lock is taken. */
export interface CreationPlan {
  request: CreateRequest;
  config: Config;
  settings: GitSettings;
  start: StartPoint;
  changes: CarriedChanges | null;
  /** The sparse folders that were asked for; none for a full checkout. */
  sparse: string[];
}

export async function planCreation(
  repo: Repository,
  request: CreateRequest,
  controls: Controls,
): Promise<CreationPlan> {
  if (request.name !== undefined) checkName(request.name);
  if (request.taskId !== undefined) findTask(repo.store.ledger(), request.taskId);
  if (request.newTask) checkTaskFields(repo.store.ledger(), request.newTask);
  const config = readConfig(repo);
  // A fault in this file is bad input, to be reported before anything is made.
  if (repo.primary.checkout) readIncludeFile(repo.primary.checkout.path);

  const reading = readGitSettings(repo);
  const [settings, given, target] = await Promise.all([
    reading,
    knownPullRequest(repo, request) ??
      resolveStartPoint(repo, request, { config, settings: reading, controls }),
    config.target && checkedTarget(repo, config.target),
  ]);
  const start = await withBlockers(repo, request, given, target);
  const changes = request.withChanges ? await readChanges(repo, start.base.commit) : null;
  const missing = await missingFolder(repo, request.sparse ?? config.sparse, start);
  // A configured folder may simply be newer than this start point.
  if (missing && request.sparse) throw invalid("unknown_folder", missing);
  if (missing) repo.warn(missing);
  const sparse = [...new Set((request.sparse ?? config.sparse).map(normalizeFolder))].sort();
  return { request, config: { ...config, target }, settings, start, changes, sparse };
}

/** The folders to check out: those asked for, and those that hooks and copied changes need. */
export function coneOf({ sparse, settings, changes }: CreationPlan): string[] {
  if (sparse.length === 0) return [];
  const changed =
    changes?.entries.flatMap(({ path, renamedFrom }) => [path, renamedFrom ?? path]) ?? [];
  // Husky's hooks are in `.husky/_`, and call scripts in the folder above.
  const hooks = settings.hooksFolder?.replace(/\/_$/, "") ?? ".";
  return [...new Set([...sparse, hooks, ...changed.map((path) => posix.dirname(path))])].filter(
    (folder) => folder !== ".",
  );
}

async function checkedTarget(repo: Repository, given: string): Promise<string> {
  const branch = await branchMeantBy(repo, given);
  if (!branch) repo.warn(t('The configured target "{0}" is not a branch here.', given));
  return branch ?? given;
}

/** Asking again for a pull request that has its worktree needs no network, unless it says so. */
function knownPullRequest(
  repo: Repository,
  { pr, name, ...others }: CreateRequest,
): StartPoint | null {
  if (
    pr === undefined ||
    others.fetch ||
    (others.from ?? others.branch ?? others.fromTask ?? others.fresh ?? others.withChanges)
  )
    return null;
  const { number, project } = parsePullRequest(pr);
  const base = repo.store
    .ledger()
    .worktrees.find(
      (it) =>
        it.status !== "removed" &&
        it.name === (name ?? `pr-${number}`) &&
        it.pull_request?.number === number,
    )?.base;
  return base && project === undefined ? { base, pullRequest: number } : null;
}

/** Says which of the folders the start point lacks, if any. */
async function missingFolder(
  repo: Repository,
  folders: readonly string[],
  { base }: StartPoint,
): Promise<string | null> {
  if (folders.length === 0) return null;
  const known = new Set(await listFolders(repo, base.commit));
  const wrong = folders.find(
    (folder) => !isPlainFolder(folder) || !known.has(normalizeFolder(folder)),
  );
  return wrong === undefined ? null : t('{0} has no folder "{1}".', base.ref, wrong);
}
