import { mkdirSync, renameSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { hideRoot } from "../config";
import {
  clearLeftLocks,
  createBranch,
  headLocks,
  refLocks,
  releaseRecord,
  relink,
  resolveCommit,
  shieldRecord,
  submoduleLocks,
} from "../git";
import {
  abandonOperation,
  eventOf,
  recordByKey,
  surveyWorktrees,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { failed, hasErrorCode, t, toWtaskError } from "../shared";
import type { Transaction, WorktreeRecord } from "../store";
import { exists, ifPresent, moveTree, samePath, settleMove, type TreeMove } from "../system";

const intentSchema = z.object({
  from: z.string(),
  to: z.string(),
  name: z.string(),
  from_branch: z.nullable(z.string()),
  branch: z.nullable(z.string()),
});

export type MoveIntent = z.infer<typeof intentSchema>;

/** The steps after the intent is recorded. A failure is settled just as a crash is. */
export async function carryOutMove(
  repo: Repository,
  { key, gitDir }: { key: string; gitDir: string },
  intent: MoveIntent,
): Promise<void> {
  try {
    if (!samePath(intent.from, intent.to)) {
      shieldRecord(gitDir);
      await transfer(key, intent);
    }
  } finally {
    await settle(repo, key, intent).catch(async (error: unknown) => {
      await abandonOperation(repo, key);
      const { code, message } = toWtaskError(error);
      throw failed(code, message, { hint: "To finish the move: wtask doctor --fix" });
    });
  }
}

/** Finishes an interrupted move or rename if the folder has arrived, and else undoes it. */
export async function recoverMove(
  repo: Repository,
  { record, gitDir }: WorktreeFacts,
): Promise<void> {
  const intent = intentSchema.parse(record.operation?.details);
  const { from_branch: old, branch } = intent;
  if (gitDir) await clearLeftLocks(repo, submoduleLocks(gitDir));
  if (old !== null && branch !== null && old !== branch) {
    await clearLeftLocks(repo, [
      ...refLocks(repo.commonDir, `refs/heads/${old}`, `refs/heads/${branch}`),
      ...(gitDir ? headLocks(gitDir) : []),
      join(repo.commonDir, "config.lock"),
    ]);
    returnReflog(repo, old, (await resolveCommit(repo.git, `refs/heads/${old}`)) ? old : branch);
  }
  await settle(repo, record.key, intent);
}

async function transfer(key: string, intent: MoveIntent): Promise<void> {
  mkdirSync(dirname(intent.to), { recursive: true });
  // Windows does not rename over a folder, even an empty one.
  ifPresent(() => rmdirSync(intent.to));
  await moveTree(treeMove(key, intent));
}

async function settle(repo: Repository, key: string, intent: MoveIntent): Promise<void> {
  const { from, to } = intent;
  await settleMove(treeMove(key, intent));
  const arrived = samePath(from, to) || (exists(join(to, ".git")) && !exists(join(from, ".git")));
  await repo.store.transact(async (tx) => {
    const record = recordByKey(tx.ledger, key);
    if (record.operation?.kind !== "move") return;
    const all = await surveyWorktrees(repo, tx.ledger);
    const gitDir = all.find((it) => it.record === record)?.gitDir;
    if (arrived) await arrive(repo, tx, { record, gitDir }, intent);
    if (gitDir) releaseRecord(gitDir);
    record.operation = null;
  });
}

async function arrive(
  repo: Repository,
  tx: Transaction,
  { record, gitDir }: { record: WorktreeRecord; gitDir?: string | null },
  intent: MoveIntent,
): Promise<void> {
  const { from, to, name } = intent;
  if (!samePath(from, to)) {
    // If its record was deleted meanwhile, it shows as broken, and a repair registers it again.
    if (gitDir) await relink(repo, to, gitDir);
    hideRoot(repo, to);
    tx.emit("worktree.move", { ...eventOf(record), from, to });
  }
  const branch = await renameBranch(repo, record, intent);
  if (name !== record.name) {
    tx.emit("worktree.rename", { ...eventOf(record), worktree: name, from: record.name, branch });
  }
  for (const other of tx.ledger.worktrees) {
    if (other.origin === from) other.origin = to;
    if (other.target !== null && other.target === intent.from_branch) other.target = branch;
  }
  Object.assign(record, { name, path: to, branch });
}

async function renameBranch(
  repo: Repository,
  { head }: WorktreeRecord,
  { from_branch: old, branch, to }: MoveIntent,
): Promise<string | null> {
  if (old === null || branch === null || old === branch) return branch;
  const [before, after] = await Promise.all(
    [old, branch].map((name) => resolveCommit(repo.git, `refs/heads/${name}`)),
  );
  if (before) {
    try {
      await repo.git.run(["branch", "--move", "--", old, branch]);
      return branch;
    } catch (error) {
      // A hook may object, or the name be taken by now. Trying again would not change that.
      const intact = await resolveCommit(repo.git, `refs/heads/${old}`);
      if (!intact || !hasErrorCode(error, "git_failed")) throw error;
      repo.warn(t('The branch "{0}" keeps its name: {1}', old, toWtaskError(error).message));
      return old;
    }
  }
  // Git deletes the old ref, writes the new one and then points HEAD at it; it may have died between.
  if (!after && head) await createBranch(repo.git, branch, head);
  await repo.git.run(["config", "--rename-section", `branch.${old}`, `branch.${branch}`], {
    expect: [0, 128],
  });
  const git = repo.git.inCheckout(to);
  if ((await git.text(["branch", "--show-current"])) === old) {
    await git.run(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  }
  return branch;
}

/**
 * While git renames a branch it parks the reflog, and leaves it there if it is killed. On a full
 * disk it puts the reflog back, but cannot write the old branch again.
 */
function returnReflog({ commonDir }: Repository, old: string, branch: string): void {
  const logs = join(commonDir, "logs", "refs");
  const log = join(logs, "heads", branch);
  const stray = [join(logs, ".tmp-renamed-log"), join(logs, "heads", old)].find(exists);
  if (!stray || exists(log)) return;
  mkdirSync(dirname(log), { recursive: true });
  renameSync(stray, log);
}

function treeMove(key: string, { from, to }: MoveIntent): TreeMove {
  const aside = join(dirname(from), `.wtask-${key}.leaving`);
  return { from, to, aside, draft: join(dirname(to), `.wtask-${key}.arriving`) };
}
