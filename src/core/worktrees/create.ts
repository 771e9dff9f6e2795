import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import { readGitSettings } from "../setup/git-settings";
import type { Controls } from "../shared/controls";
import { failed } from "../shared/errors";
import { t } from "../shared/text";
import type { Transaction } from "../store/store";
import { findTask } from "../tasks/task";
import { checkTaskFields, insertTask, markBound } from "../tasks/transitions";
import { checkOut } from "./checkout";
import { runCheckoutHook } from "./checkout-hook";
import { requireUsable } from "./find";
import { checkName } from "./names";
import { eventOf, recordByKey } from "./records";
import { register, undoRegistration, type CreateRequest } from "./register";
import { resolveStartPoint } from "./start-point";
import { surveyWorktrees, type WorktreeFacts } from "./survey";
import { describeWorktree, type Worktree } from "./worktree";

export type CreatedWorktree = Worktree & { existed: boolean };

/** Check, register, check out, confirm with git, and only then bind the task. */
export async function create(
  repo: Repository,
  request: CreateRequest,
  controls: Controls = {},
): Promise<CreatedWorktree> {
  if (request.name !== undefined) checkName(request.name);
  if (request.taskId !== undefined) findTask(repo.store.ledger(), request.taskId);
  if (request.newTask) checkTaskFields(repo.store.ledger(), request.newTask);
  const config = readConfig(repo);
  const start = await resolveStartPoint(repo, request, config);

  const attempt = (tx: Transaction): ReturnType<typeof register> =>
    register(repo, tx, { request, start, config });
  let registration = await repo.store.transact(attempt);
  // The same request is under way in another process.
  while (registration.outcome === "exists" && registration.facts.busyWith === "create") {
    await sleep(100, undefined, { signal: controls.signal });
    registration = await repo.store.transact(attempt);
  }
  if (registration.outcome === "exists") {
    return { ...(await describeWorktree(repo, requireUsable(registration.facts))), existed: true };
  }

  const { key, path } = registration.record;
  const empty = { path, gitDir: registration.gitDir, commit: start.base.commit, sparse: false };
  let facts: WorktreeFacts;
  try {
    controls.onProgress?.(t("Checking out {0}…", start.base.ref));
    await checkOut(repo, empty, controls);
    facts = await repo.store.transact((tx) => confirm(repo, tx, key, request));
  } catch (error) {
    // The files go first, as that can take long and needs no lock.
    await rm(path, { recursive: true, force: true }).catch(() => undefined);
    await repo.store.transact((tx) =>
      undoRegistration(repo, tx, recordByKey(tx.ledger, key), error),
    );
    throw error;
  }
  await runCheckoutHook(repo, empty, await readGitSettings(repo), controls);
  return { ...(await describeWorktree(repo, facts)), existed: false };
}

async function confirm(
  repo: Repository,
  tx: Transaction,
  key: string,
  request: CreateRequest,
): Promise<WorktreeFacts> {
  const record = recordByKey(tx.ledger, key);
  record.operation = null;
  const facts = (await surveyWorktrees(repo, tx.ledger)).find((it) => it.record === record);
  if (facts?.health !== "ok") {
    throw failed("not_registered", t("Git did not register {0}.", record.path));
  }
  if (request.newTask) markBound(tx, insertTask(tx, request.newTask), record);
  else if (request.taskId !== undefined) markBound(tx, findTask(tx.ledger, request.taskId), record);
  tx.emit("worktree.create.after", {
    ...eventOf(record),
    path: record.path,
    branch: record.branch,
  });
  return facts;
}
