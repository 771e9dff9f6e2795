import { rmSync, statSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { isInCone, readCone } from "../checkout";
import {
  clearLeftLocks,
  isCutShort,
  readGitLink,
  readStatus,
  recordLocks,
  refLocks,
  releaseRecord,
  shareCryptKeys,
  writeGitLink,
} from "../git";
import {
  abandonOperation,
  beginOperation,
  checkBindable,
  checkTaskFields,
  findTask,
  recordByKey,
  surveyWorktrees,
  writeKey,
  type TaskFields,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { Destination } from "../setup";
import { hasErrorCode, refused, t } from "../shared";
import type { Transaction, WorktreeRecord } from "../store";
import { exists, ifPresent, listIfPresent, readTextIfPresent, removeEmptyFolders } from "../system";
import { confirmCreation } from "./create";
import { undoRegistration, UNFILLED_MARK } from "./register";

/**
 * Deals with an interrupted creation. One whose folder holds nothing is undone. Any other is
 * finished by adding what is missing, so that nothing written there since is overwritten.
 */
export async function recoverCreation(
  repo: Repository,
  facts: WorktreeFacts,
): Promise<"finished" | "undone"> {
  const { key, branch } = facts.record;
  await clearLeftLocks(repo, [
    ...(facts.gitDir ? recordLocks(facts.gitDir) : []),
    ...refLocks(repo.commonDir, `refs/heads/${String(branch)}`),
    join(repo.commonDir, "config.lock"),
  ]);
  if (facts.gitDir) releaseRecord(facts.gitDir);
  const claimed = await repo.store.transact((tx) => claim(repo, tx, key));
  if (typeof claimed === "string") return claimed;
  try {
    if (exists(join(claimed.gitDir, UNFILLED_MARK))) await addMissingFiles(repo, claimed);
    await repo.store.transact((tx) => {
      const record = recordByKey(tx.ledger, key);
      const task = taskToBind(tx, record);
      record.setup = { state: "cancelled", step: null };
      return confirmCreation(repo, tx, record, task);
    });
  } catch (error) {
    await abandonOperation(repo, key);
    throw error;
  }
  if (claimed.withChanges)
    repo.warn(t("Not all uncommitted changes may have been copied to {0}.", claimed.path));
  return "finished";
}

interface Claimed {
  path: string;
  gitDir: string;
  withChanges: boolean;
}

async function claim(
  repo: Repository,
  tx: Transaction,
  key: string,
): Promise<Claimed | "finished" | "undone"> {
  const facts = (await surveyWorktrees(repo, tx.ledger)).find(({ record }) => record.key === key);
  if (!facts) return "undone";
  const { record, path, gitDir } = facts;
  if (record.operation?.kind !== "create") return "finished";
  if (facts.busyWith)
    throw refused("worktree_busy", t('Another operation on "{0}" is still under way.', facts.name));

  const isEmpty = listIfPresent(path).every((name) => name === ".git");
  const hasNoWork =
    isEmpty &&
    !facts.lock?.replace("initializing", "") &&
    (facts.head ?? record.head) === record.head;
  if (!gitDir || hasNoWork) {
    await undoRegistration(repo, tx, record, t("It was interrupted."));
    return "undone";
  }
  beginOperation(tx, record, "create", record.operation.details);
  writeKey(gitDir, key);
  if (readTextIfPresent(join(gitDir, "locked"))?.trim() === "initializing")
    rmSync(join(gitDir, "locked"));
  if (!readGitLink(path)) writeGitLink(path, `gitdir: ${gitDir}\n`);
  if (!exists(join(gitDir, "index"))) writeFileSync(join(gitDir, UNFILLED_MARK), "");
  return { path, gitDir, withChanges: record.with_changes };
}

async function addMissingFiles(repo: Repository, { path, gitDir }: Claimed): Promise<void> {
  const git = repo.git.inCheckout(path);
  const run = (args: string[], paths: readonly string[] = [], expect = [0]): Promise<unknown> =>
    git.run(["-c", `core.hooksPath=${devNull}`, ...args], {
      input: paths.map((it) => `${it}\0`).join(""),
      timeoutMs: null,
      expect,
    });
  const refresh = (): Promise<unknown> => run(["update-index", "-q", "--refresh"], [], [0, 1]);
  shareCryptKeys(repo, gitDir);
  const [indexTime, markTime] = ["index", UNFILLED_MARK].map((name) =>
    ifPresent(() => statSync(join(gitDir, name)).mtimeMs),
  );
  if (indexTime && markTime && indexTime < markTime) {
    // A spare's index, perhaps of another commit. Its files go unless they have changed since.
    for (const { kind, states, path: file, submodule } of await readStatus(git)) {
      if (kind !== "changed" || submodule || !/^[^D]\.$/.test(states)) continue;
      rmSync(join(path, file), { force: true });
      removeEmptyFolders(path, file);
    }
    await run(["read-tree", "--reset", "--no-recurse-submodules", "HEAD"]);
  }

  const [tree, indexed, cone] = await Promise.all([
    git.fields(["ls-tree", "-r", "-z", "HEAD"]),
    git.fields(["ls-files", "-z"]).then((paths) => new Set(paths)),
    readCone(repo, { path, gitDir }),
  ]);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  await run(
    ["update-index", "-z", "--index-info"],
    tree.filter((entry) => !indexed.has(pathOf(entry))),
  );
  await refresh();
  for (const file of await git.fields(["diff-files", "-z", "--name-only"])) {
    if (await isCutShort(git, file, `:0:${file}`)) rmSync(join(path, file));
  }
  const absent = tree.map(pathOf).filter((file) => !exists(join(path, file)));
  await run(
    ["update-index", "--skip-worktree", "-z", "--stdin"],
    absent.filter((file) => !isInCone(cone, file)),
  );
  const destination = new Destination(path, path);
  await run(
    ["checkout-index", "--index", "-z", "--stdin"],
    absent.filter((file) => isInCone(cone, file) && destination.makeRoomFor(file)),
  );
  await refresh();
  rmSync(join(gitDir, UNFILLED_MARK));
}

/** Since the interruption, the task may have been completed, deleted or bound elsewhere. */
function taskToBind(
  { ledger }: Transaction,
  record: WorktreeRecord,
): { taskId?: number; newTask?: TaskFields } {
  const { task_id, new_task } = (record.operation?.details ?? {}) as {
    task_id?: number | null;
    new_task?: TaskFields;
  };
  record.operation = null;
  try {
    if (new_task) checkTaskFields(ledger, new_task);
    if (task_id) checkBindable(ledger, findTask(ledger, task_id));
    return { taskId: task_id ?? undefined, newTask: new_task };
  } catch (error) {
    if (hasErrorCode(error, "task_not_found", "task_completed", "task_bound")) return {};
    throw error;
  }
}
