import { isUntrusted } from "../config";
import { create, type CreatedWorktree, type CreateRequest } from "../creation";
import { updateFromPull } from "../integration";
import { get } from "../model";
import type { Repository } from "../repository";
import { runSetup, startSetup, warnIfUnconfigured, type SetupResult } from "../setup";
import { refused, shellWord, t, toWtaskError, WtaskError, type Controls } from "../shared";
import { followPackages } from "./follow-packages";

export interface ReadyOptions {
  /** By default it is waited for. In the background it outlives this process. */
  setup?: "wait" | "background" | "skip";
  /** The user trusts this pull request's code. */
  trust?: boolean;
  /** Called once the files are there. `willSetUp` is the moment to have the commands approved. */
  onCreated?: (created: CreatedWorktree, willSetUp: boolean) => Promise<void> | void;
}

export interface Readied {
  worktree: CreatedWorktree;
  /** Whether setup has been started in the background. */
  started: boolean;
  skipped: SetupResult["skipped"];
  /** Why setup did not finish. The worktree is usable all the same. */
  error: WtaskError | null;
}

/** Throws only if there is no worktree. One that existed is not set up again, unless it is now trusted. */
export async function createAndSetUp(
  repo: Repository,
  request: CreateRequest,
  { setup = "wait", trust, onCreated }: ReadyOptions = {},
  controls: Controls = {},
): Promise<Readied> {
  const made = await create(repo, request, controls);
  const created = await withNewCommits(repo, made, { ...request, trust }, controls);
  const { path, existed, updated } = created;
  const how = { existed, ...(updated && { updated }) };
  const untrusted = isUntrusted(created);
  const isDue = setup !== "skip" && ((!existed && !!created.setup) || (untrusted && !!trust));
  const skipped = isDue && untrusted && !trust ? "untrusted" : null;
  const readied: Readied = { worktree: created, started: false, skipped, error: null };
  const filesProvided = created.setup?.state === "pending";
  const options = { trust, filesProvided, includeGlobs: request.includeGlobs };
  try {
    await onCreated?.(created, isDue && !skipped);
    if (setup === "wait" && !existed && !untrusted) await warnIfUnconfigured(repo, created.name);
    if (!isDue || skipped) return readied;
    if (setup === "background") {
      await startSetup(repo, path, options);
      return { ...readied, started: true };
    }
    const { skipped: why, ...worktree } = await runSetup(repo, path, controls, options);
    return { ...readied, worktree: { ...worktree, ...how }, skipped: why };
  } catch (error) {
    const worktree = await get(repo, path).catch(() => created);
    return { ...readied, worktree: { ...worktree, ...how }, error: toWtaskError(error) };
  }
}

/** A pull request gets its new commits when it is fetched again, or made again on its old branch. */
async function withNewCommits(
  repo: Repository,
  created: CreatedWorktree,
  { pr, fetch, trust }: CreateRequest,
  controls: Controls,
): Promise<CreatedWorktree> {
  const { key, path, existed } = created;
  if (pr === undefined || key === null) return created;
  const { worktrees } = repo.store.ledger();
  const isContinued = worktrees.some((it) => it.key !== key && it.branch === created.branch);
  if (existed ? !fetch : !isContinued) return created;
  try {
    const options = { fetch: true, trust, onlyClean: true, leaveUncommitted: true };
    const update = await updateFromPull(repo, created, options, controls);
    if (!update) return created;
    if (existed) await followPackages(repo, path, controls);
    return { ...(await get(repo, path)), existed, ...(existed && { updated: true }) };
  } catch (error) {
    const { code, message, details } = toWtaskError(error);
    if (existed && code === "uncommitted_work") {
      // The usual hint names options that only an update has.
      const hint = `Commit them, or: wtask update ${shellWord(created.name)} --commit MESSAGE`;
      throw refused(code, message, { hint, details });
    }
    if (existed) throw error;
    repo.warn(t('"{0}" lacks the newest commits of its pull request. {1}', created.name, message));
    return created;
  }
}

/** For an agent, which is told of a failed setup by a warning and goes on. */
export async function createReady(
  repo: Repository,
  request: CreateRequest,
  controls: Controls = {},
): Promise<CreatedWorktree> {
  const { worktree, error } = warnIfSkipped(
    repo,
    await createAndSetUp(repo, request, {}, controls),
  );
  if (error && error.code !== "setup_failed") throw error;
  // Whoever listens to the output has seen it already.
  if (error && controls.onOutput) repo.warn(error.message);
  else if (error) repo.warn(`${error.message}\n${String(error.details.output)}`);
  return worktree;
}

export function warnIfSkipped(repo: Repository, readied: Readied): Readied {
  if (readied.skipped === "unapproved")
    repo.warn('Setup was skipped until the user approves it with "wtask approve".');
  if (readied.skipped === "untrusted")
    repo.warn(
      'Setup was skipped until the user trusts this pull request with "wtask setup --trust".',
    );
  return readied;
}
