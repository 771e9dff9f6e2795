import { conflictFeedback, unresolvedFeedback, verifyFeedback } from "../agents";
import { unresolvedFiles, verify } from "../integration";
import { get, locateUsable, requireLinked } from "../model";
import type { Repository } from "../repository";
import type { RunControls } from "../run";
import {
  failed,
  hasErrorCode,
  refused,
  t,
  toWtaskError,
  WtaskError,
  type Controls,
} from "../shared";
import { readStates } from "../state";
import { routeMessage, sendMessage, type SendOptions, type Sent } from "./send-message";
import { updateAndFollow } from "./update";

export interface FailureOptions extends SendOptions {
  /** A `verify_failed` error that the caller has just seen. Verifying again is then not needed. */
  error?: WtaskError;
  /** The error is that of a merge, which verifies the work together with this branch. */
  mergedWith?: string;
}

/** Tells the agent what keeps its work from being merged: a conflict, or else a failed verification. */
export async function sendFailure(
  repo: Repository,
  name: string,
  options: FailureOptions = {},
  controls: RunControls = {},
): Promise<Sent> {
  const { path } = requireLinked(await locateUsable(repo, name));
  const { error, mergedWith } = options;
  const text = error
    ? [
        mergedWith && `Your work was merged with ${mergedWith} for a trial.`,
        verifyFeedback(error.details),
      ]
        .filter(Boolean)
        .join(" ")
    : await describeFailure(repo, path, options, controls);
  return sendMessage(repo, path, text, options, controls);
}

async function describeFailure(
  repo: Repository,
  path: string,
  options: SendOptions,
  controls: Controls,
): Promise<string> {
  const unresolved = (await unresolvedFiles(repo, path)).map((file) => file.path);
  if (unresolved.length > 0) return unresolvedFeedback(unresolved);

  const found = await get(repo, path);
  const [state] = await readStates(repo, [found], { conflicts: true });
  const collisions = state?.conflicts ?? [];
  const withTarget = collisions.find((collision) => collision.path === null);
  if (withTarget) {
    const files = await bringConflictsIn(repo, path, options, controls);
    if (files.length > 0) return unresolvedFeedback(files);
    return `${conflictFeedback(withTarget.with, withTarget.files)}\nCommit your work, merge ${withTarget.with} into your branch, and resolve the conflicts.`;
  }
  if (found.verification?.passed === false) {
    // Its output is not kept, and the files may have changed since.
    try {
      await verify(repo, path, controls);
    } catch (error) {
      if (!hasErrorCode(error, "verify_failed")) throw error;
      return verifyFeedback(toWtaskError(error).details);
    }
  }
  const failure = found.integration_failure;
  if (failure) return `Merging your work into ${failure.target} failed:\n${failure.message}`;
  if (collisions.length > 0) {
    return [
      ...collisions.map((it) => conflictFeedback(`the worktree ${it.with}`, it.files)),
      "Change your own work so that both can be merged. Leave other worktrees as they are.",
    ].join("\n");
  }
  if (state?.conflicts_unknown)
    throw failed(
      "nothing_to_send",
      t("Conflicts could not be checked: {0}", state.conflicts_unknown),
    );
  throw refused(
    "nothing_to_send",
    t('"{0}" has no conflict and no failed verification.', found.name),
  );
}

/** An agent that may only edit files cannot merge, so git's markers are put there for it. */
async function bringConflictsIn(
  repo: Repository,
  path: string,
  options: SendOptions,
  controls: Controls,
): Promise<string[]> {
  const { record } = await locateUsable(repo, path);
  // Files must not change under an agent, nor for one that then cannot start.
  if (routeMessage(repo, repo.store.ledger(), record, options).action !== "start") return [];
  try {
    return (await updateAndFollow(repo, path, {}, controls)).files;
  } catch (error) {
    if (toWtaskError(error).kind !== "refused") throw error;
    return [];
  }
}
