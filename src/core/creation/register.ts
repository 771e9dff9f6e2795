import { renameSync, writeFileSync } from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { hideRoot, pullRequestRoot, worktreeRoot } from "../config";
import {
  addWorktree,
  createBranch,
  deleteRef,
  hideRecord,
  listGitWorktrees,
  listRefs,
  listRegistrations,
  resolveCommit,
  retryingRaces,
  shieldRecord,
  shortRefName,
} from "../git";
import {
  beginOperation,
  branchFor,
  branchOfRef,
  checkBindable,
  checkBranchFree,
  checkBranchName,
  checkBranchNotInUse,
  checkNameFree,
  checkNotOnRemote,
  checkPathFree,
  findTask,
  folderFor,
  pullSourceOf,
  readKey,
  refuseIfAttempted,
  surveyWorktrees,
  writeKey,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { now, t } from "../shared";
import { newWorktreeRecord, type Transaction, type WorktreeRecord } from "../store";
import { exists, listIfPresent, samePath, uniqueKey } from "../system";
import type { CreationPlan } from "./creation-plan";
import { earlierRecord, pullRequestOf } from "./earlier-work";
import { handOverChildren, stackOf } from "./parent";
import { proposeName } from "./propose-name";
import { checkSameRequest } from "./same-request";
import { namesBase } from "./start-point";
import { targetOf } from "./target-of";

export interface Registered {
  outcome: "registered";
  record: WorktreeRecord;
  gitDir: string;
}

/** In git's record of a worktree until its checkout is complete. */
export const UNFILLED_MARK = "wtask-unfilled";

/** The part of creation that needs the lock: every check, the intent, the branch, git's record. */
export async function register(
  repo: Repository,
  tx: Transaction,
  plan: CreationPlan,
): Promise<Registered | { outcome: "exists"; facts: WorktreeFacts }> {
  const { request, start, config } = plan;
  const [all, refs] = await Promise.all([
    surveyWorktrees(repo, tx.ledger),
    listRefs(repo.git, "refs/heads", "refs/remotes"),
  ]);
  const live = all.filter(({ record }) => record.status !== "removed");
  const refNames = refs.filter(({ pointsAt }) => !pointsAt).map((ref) => ref.name);
  const name =
    request.name ??
    proposeName(
      tx.ledger,
      plan,
      live,
      refNames.flatMap((ref) => branchOfRef(ref) ?? []),
    );

  const existing = live.find((facts) => !facts.main && facts.name === name);
  if (existing) {
    if (existing.busyWith !== "create") await checkSameRequest(repo, existing, plan);
    return { outcome: "exists", facts: existing };
  }

  const branch = start.existingBranch ?? request.newBranch ?? branchFor(name, config.branchPrefix);
  const isNewBranch = !start.existingBranch || start.upstream !== undefined;
  const earlier = await earlierRecord(repo, all, start);
  const pull_request = pullRequestOf(all, plan, earlier);
  const root = pull_request ? pullRequestRoot(repo, config) : worktreeRoot(repo, config);
  const path = join(root, folderFor(name));
  if (request.taskId !== undefined) {
    checkBindable(tx.ledger, findTask(tx.ledger, request.taskId));
    if (!request.attempt) refuseIfAttempted(tx.ledger, request.taskId);
  }
  checkNameFree(live, name);
  if (isNewBranch) {
    await checkBranchName(repo, branch, plan.settings.remotes);
    checkBranchFree(
      refNames.filter((ref) => ref.startsWith("refs/heads/")).map(shortRefName),
      branch,
      name,
    );
  } else checkBranchNotInUse(live, branch);
  if (
    (request.name ?? request.newBranch) !== undefined &&
    !start.existingBranch &&
    !start.pullRequest &&
    !(request.ignoreRemoteBranch ?? namesBase(request))
  ) {
    checkNotOnRemote(refNames, branch, name);
  }
  checkPathFree(repo, live, path);

  const keptTarget = refNames.map(branchOfRef).find((it) => it === earlier?.target);
  const target = keptTarget ?? (await targetOf(repo, all, branch, start, config.target));
  const record = newWorktreeRecord({
    key: uniqueKey(),
    name,
    path,
    branch,
    head: start.base.commit,
    base: start.base,
    target,
    ...(await stackOf(repo, all, { start, target }, earlier)),
    status: "active",
    attempt_of: request.attempt && request.taskId,
    attempt_number: request.attempt,
    ephemeral: request.ephemeral,
    created_at: now(),
    sparse: plan.sparse.length > 0 ? plan.sparse : null,
    with_changes: plan.changes !== null,
    changes_digest: plan.changes?.digest,
    pull_request,
    pull_source: start.pullSource ?? (earlier && pullSourceOf(earlier)),
    landings: earlier?.landings,
  });
  tx.ledger.worktrees.push(record);
  const task_id = request.taskId ?? null;
  tx.emit("worktree.create.before", { worktree: name, task_id, base: start.base });
  beginOperation(tx, record, "create", {
    task_id: request.attempt ? null : task_id,
    new_task: request.newTask,
    new_branch: isNewBranch,
  });

  try {
    hideRoot(repo, root);
    if (isNewBranch) await createBranch(repo.git, branch, start.base.commit);
    const gitDir = await addWorktree(repo, {
      drafts: repo.store.folder,
      path,
      head: { branch },
      settings: plan.settings.values,
      furnish: (folder) => {
        writeFileSync(join(folder, UNFILLED_MARK), "");
        writeKey(folder, record.key);
      },
    });
    if (start.upstream) await track(repo, branch, start.upstream);
    if (earlier?.status === "removed") handOverChildren(tx, earlier, record);
    return { outcome: "registered", record, gitDir };
  } catch (error) {
    await undoRegistration(repo, tx, record, error);
    throw error;
  }
}

/** Takes back a creation whose folder is empty. What cannot be undone stays `partial`. */
export async function undoRegistration(
  repo: Repository,
  tx: Transaction,
  record: WorktreeRecord,
  cause: unknown,
): Promise<void> {
  const { task_id, new_branch } = record.operation?.details ?? {};
  const error = cause instanceof Error ? cause.message : String(cause);
  tx.emit("worktree.create.failed", {
    worktree: record.name,
    task_id: task_id as number | null,
    error,
  });
  try {
    await unregister(repo, record);
    if (new_branch) await deleteUnusedBranch(repo, record);
    tx.ledger.worktrees = tx.ledger.worktrees.filter((other) => other !== record);
  } catch {
    if (record.operation) record.operation.holder = null;
    repo.warn(t('Parts of "{0}" are left: {1} and its branch.', record.name, record.path));
  }
  tx.save();
}

async function unregister(repo: Repository, { key, path }: WorktreeRecord): Promise<void> {
  const registrations = listRegistrations(repo.commonDir).map((it) => ({
    gitDir: it.gitDir,
    isHere: samePath(it.path ?? "", path),
    isHidden: it.path === null,
    owner: readKey(it.gitDir),
  }));
  // One that is elsewhere has been moved since, and holds whatever the user put there.
  const ours = registrations.filter(({ isHere, isHidden, owner }) =>
    isHere ? !owner || owner === key : isHidden && owner === key,
  );
  const isAnothers = registrations.some((it) => it.isHere && !ours.includes(it));
  // The folder and its link are made before the record appears.
  const isBegun = !isAnothers && listIfPresent(path).every((name) => name === ".git");
  if (isBegun || ours.some(({ isHere }) => isHere)) {
    // Never recursive: whatever else is in the folder is somebody's.
    if (exists(join(path, ".git"))) await rm(join(path, ".git"), { force: true });
    if (exists(path)) await rmdir(path);
  }
  for (const { gitDir } of ours) {
    shieldRecord(gitDir);
    hideRecord(gitDir);
    const discarded = join(repo.store.folder, `record.${uniqueKey()}.tmp`);
    renameSync(gitDir, discarded);
    await rm(discarded, { recursive: true });
  }
}

async function deleteUnusedBranch(
  repo: Repository,
  { branch, base }: WorktreeRecord,
): Promise<void> {
  const ref = `refs/heads/${String(branch)}`;
  const [tip, checkouts] = await Promise.all([
    resolveCommit(repo.git, ref),
    listGitWorktrees(repo.git),
  ]);
  if (tip === base?.commit && !checkouts.some((it) => it.branch === branch))
    await deleteRef(repo.git, ref, tip);
}

async function track(repo: Repository, branch: string, upstream: string): Promise<void> {
  const remote = upstream.slice("refs/remotes/".length, -branch.length - 1);
  // `branch --track` refuses in a single-branch clone, and in a bare one.
  await retryingRaces(() => repo.git.run(["config", `branch.${branch}.remote`, remote]));
  await retryingRaces(() =>
    repo.git.run(["config", `branch.${branch}.merge`, `refs/heads/${branch}`]),
  );
}
