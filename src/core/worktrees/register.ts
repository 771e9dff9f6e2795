import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Config } from "../config/definition";
import { createBranch, deleteRef, listRefs, shortRefName } from "../git/refs";
import { resolveCommit } from "../git/rev-parse";
import { registerWorktree } from "../git/worktree";
import { listRegistrations, readGitLink } from "../git/worktree-links";
import type { Repository } from "../repository";
import { failed, invalid, refused } from "../shared/errors";
import { uniqueKey } from "../shared/files";
import { samePath } from "../shared/paths";
import { t } from "../shared/text";
import { now } from "../shared/time";
import { newWorktreeRecord, type Ledger, type WorktreeRecord } from "../store/schema";
import type { Transaction } from "../store/store";
import { findTask, worktreeOfTask } from "../tasks/task";
import { checkBindable, type TaskFields } from "../tasks/transitions";
import * as free from "./availability";
import { branchFor, firstFreeName, folderFor, nameFromBranch, nameFromText } from "./names";
import { hideRoot, worktreeRoot } from "./place";
import { beginOperation, writeKey } from "./records";
import type { StartPoint, StartRequest } from "./start-point";
import { surveyWorktrees, type WorktreeFacts } from "./survey";
import { defaultBranch, firstTarget } from "./target";

export interface CreateRequest extends StartRequest {
  /** Default: proposed from the task or the branch. */
  name?: string;
  taskId?: number;
  /** A task to add and bind, only if the worktree comes to be. */
  newTask?: TaskFields;
  ephemeral?: boolean;
}

export type Registration =
  | { outcome: "exists"; facts: WorktreeFacts }
  | { outcome: "registered"; record: WorktreeRecord; gitDir: string };

/** The part of creation that needs the lock: every check, the intent, the branch, git's record. */
export async function register(
  repo: Repository,
  tx: Transaction,
  plan: { request: CreateRequest; start: StartPoint; config: Config },
): Promise<Registration> {
  const { request, start, config } = plan;
  const [all, heads, fallbackTarget] = await Promise.all([
    surveyWorktrees(repo, tx.ledger),
    listRefs(repo.git, "refs/heads"),
    defaultBranch(repo),
  ]);
  const live = all.filter(({ record }) => record.status !== "removed");
  const branches = heads.map(({ name }) => shortRefName(name));
  const name = request.name ?? proposeName(tx.ledger, plan, live, branches);

  const existing = live.find((facts) => !facts.main && facts.name === name);
  if (existing) {
    if (!existing.busyWith) checkSameRequest(existing, request, start);
    return { outcome: "exists", facts: existing };
  }

  const root = worktreeRoot(repo, config);
  const path = join(root, folderFor(name));
  const branch = start.existingBranch ?? branchFor(name, config.branchPrefix);
  if (request.taskId !== undefined) checkBindable(tx.ledger, findTask(tx.ledger, request.taskId));
  free.checkNameFree(live, name);
  if (start.existingBranch) free.checkBranchNotInUse(live, branch);
  else {
    await free.checkBranchName(repo, branch);
    free.checkBranchFree(branches, branch, name);
  }
  free.checkPathFree(repo, live, path);

  const parent = live.find(
    (it) => !it.record.foreign && it.record.target && it.branch === start.parentBranch,
  );
  const record = newWorktreeRecord({
    key: uniqueKey(),
    name,
    path,
    branch,
    head: start.base.commit,
    base: start.base,
    target: firstTarget(
      branch,
      config.target,
      parent?.record.target,
      start.parentBranch,
      fallbackTarget,
    ),
    status: "active",
    ephemeral: request.ephemeral,
    created_at: now(),
  });
  tx.ledger.worktrees.push(record);
  const task_id = request.taskId ?? null;
  tx.emit("worktree.create.before", { worktree: name, task_id, base: start.base });
  beginOperation(tx, record, "create", { task_id, new_branch: !start.existingBranch });

  try {
    hideRoot(repo, root);
    if (!start.existingBranch) await createBranch(repo.git, branch, start.base.commit);
    await registerWorktree(repo.git, path, branch);
    const gitDir = readGitLink(path);
    if (!gitDir) throw failed("not_registered", t("Git did not register {0}.", path));
    writeKey(gitDir, record.key);
    return { outcome: "registered", record, gitDir };
  } catch (error) {
    await undoRegistration(repo, tx, record, error);
    throw error;
  }
}

/** Takes back a creation whose folder nobody has been given. What cannot be undone stays `partial`. */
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
    for (const { path, gitDir } of listRegistrations(repo.commonDir)) {
      if (!samePath(path ?? "", record.path)) continue;
      await rm(record.path, { recursive: true, force: true });
      await rm(gitDir, { recursive: true, force: true });
    }
    const ref = `refs/heads/${String(record.branch)}`;
    if (new_branch && record.base && (await resolveCommit(repo.git, ref)) === record.base.commit) {
      await deleteRef(repo.git, ref, record.base.commit);
    }
    tx.ledger.worktrees = tx.ledger.worktrees.filter((other) => other !== record);
  } catch {
    if (record.operation) record.operation.holder = null;
    repo.warn(t('Parts of "{0}" are left: {1} and its branch.', record.name, record.path));
  }
  tx.save();
}

function proposeName(
  ledger: Ledger,
  { request, start, config }: { request: CreateRequest; start: StartPoint; config: Config },
  live: readonly WorktreeFacts[],
  branches: readonly string[],
): string {
  const task = request.taskId === undefined ? undefined : findTask(ledger, request.taskId);
  if (task) {
    // Asked again, a task gets its own worktree, or the offer to continue on its earlier branch.
    const own =
      worktreeOfTask(ledger, task.id) ??
      ledger.worktrees.findLast(
        ({ task_id, operation, name }) =>
          operation?.details.task_id === task.id ||
          (task_id === task.id && !live.some((it) => it.name === name)),
      );
    if (own) return own.name;
  }
  const subject = task?.subject ?? request.newTask?.subject;
  const fromBranch =
    start.existingBranch && nameFromBranch(start.existingBranch, config.branchPrefix);
  if (fromBranch) return fromBranch;
  if (subject === undefined && !request.ephemeral && !start.existingBranch) {
    throw invalid("name_needed", t("Give the worktree a name or a task."));
  }
  const proposed =
    subject === undefined
      ? `work-${uniqueKey().slice(0, 6)}`
      : (nameFromText(subject) ?? `task-${task?.id ?? ledger.next_task_id}`);
  const taken = new Set([...live.map((it) => it.name), ...branches].map((it) => it.toLowerCase()));
  return firstFreeName(
    proposed,
    (name) => taken.has(name) || taken.has(branchFor(name, config.branchPrefix).toLowerCase()),
  );
}

function checkSameRequest(
  existing: WorktreeFacts,
  request: CreateRequest,
  start: StartPoint,
): void {
  const { record, name, path } = existing;
  const same =
    !request.newTask &&
    (request.taskId === undefined || request.taskId === record.task_id) &&
    (request.from === undefined || start.base.ref === record.base?.ref) &&
    (request.branch === undefined || start.existingBranch === existing.branch) &&
    (!request.ephemeral || record.ephemeral);
  if (same) return;
  throw refused(
    "name_taken",
    t('A worktree "{0}" already exists with another base, branch or task: {1}', name, path),
    { hint: `Choose another name, or: wtask enter ${name}`, details: { path } },
  );
}
