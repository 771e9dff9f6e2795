import { clearLeftLocks, recordLocks, refLocks } from "../git";
import {
  abandonOperation,
  eventOf,
  findLive,
  newOperation,
  recordByKey,
  recordOf,
  requireUsable,
  surveyWorktrees,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { failed, now, refused, t, toWtaskError, WtaskError } from "../shared";
import { exists } from "../system";
import { updateIntentSchema, type UpdateEnd, type UpdateStep } from "./update-intent";
import { settleUpdate } from "./update-settle";

/**
 * Saves the intents in one transaction. Gives each step its record's key, or the reason why it
 * cannot start. `admit` may refuse by throwing.
 */
export function beginUpdates(
  repo: Repository,
  steps: readonly UpdateStep[],
  admit?: (facts: WorktreeFacts) => void,
): Promise<(string | WtaskError)[]> {
  return repo.store.transact(async (tx) => {
    const all = await surveyWorktrees(repo, tx.ledger);
    return steps.map(({ path, intent }) => {
      try {
        const facts = requireUsable(findLive(repo, all, path));
        if (facts.head !== intent.from || facts.branch !== intent.branch) throw movedOn(facts.name);
        admit?.(facts);
        const record = recordOf(tx, facts);
        record.operation = newOperation(tx, "update", { ...intent });
        return record.key;
      } catch (error) {
        return toWtaskError(error);
      }
    });
  });
}

export async function beginUpdate(repo: Repository, step: UpdateStep): Promise<string> {
  const [key = ""] = await beginUpdates(repo, [step]);
  if (typeof key !== "string") throw key;
  return key;
}

export function movedOn(name: string): WtaskError {
  return refused(
    "worktree_busy",
    t('"{0}" has moved to another commit in the meantime. Try again.', name),
  );
}

export function endUpdates(repo: Repository, ends: readonly UpdateEnd[]): Promise<void> {
  return repo.store.transact((tx) => {
    for (const { key, intent, outcome, commit } of ends) {
      const { run, branch, from, how, target, stands_on } = intent;
      const record = recordByKey(tx.ledger, key);
      if (record.operation?.details.run !== run) continue;
      record.operation = null;
      if (outcome === "unchanged") {
        if (how !== "undo") record.stands_on = stands_on;
      } else if (how === "undo") {
        Object.assign(record, { stands_on, last_update: null });
        tx.emit("worktree.update", { ...eventOf(record), target, outcome: "undone" });
      } else {
        // A pull request's commits and then the target's are undone as one.
        const first = record.last_update?.run === run && commit ? record.last_update : { from };
        record.last_update = {
          run,
          branch,
          from: first.from,
          to: commit,
          target,
          stands_on,
          at: now(),
        };
        tx.emit("worktree.update", { ...eventOf(record), target, outcome });
      }
    }
  });
}

/** For an update whose git has failed. If it cannot be settled now, it is left to `doctor --fix`. */
export async function settleFailed(
  repo: Repository,
  key: string,
  { path, intent }: UpdateStep,
): Promise<UpdateEnd> {
  try {
    return { key, intent, commit: null, outcome: await settleUpdate(repo, path, intent) };
  } catch (cause) {
    await abandonOperation(repo, key);
    const message = t(
      "The update stopped halfway, and the files in {0} could not be put back: {1}",
      path,
      toWtaskError(cause).message,
    );
    throw failed("update_stuck", message, { hint: "wtask doctor --fix", cause });
  }
}

/** Ends an interrupted update: records it if the branch has moved, and takes its files back if not. */
export async function recoverUpdate(
  repo: Repository,
  { record, path, gitDir }: WorktreeFacts,
): Promise<void> {
  if (record.operation?.kind !== "update") return;
  const intent = updateIntentSchema.parse(record.operation.details);
  let outcome: UpdateEnd["outcome"] = "unchanged";
  if (gitDir && exists(path)) {
    const branch = intent.branch ? [`refs/heads/${intent.branch}`] : [];
    await clearLeftLocks(repo, [...recordLocks(gitDir), ...refLocks(repo.commonDir, ...branch)]);
    outcome = await settleUpdate(repo, path, intent);
  }
  await endUpdates(repo, [{ key: record.key, intent, outcome, commit: null }]);
}
