import { commandsToRun, isUntrusted } from "../config";
import { eventOf, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { markVariable, runCommands, teardownFailed, variablesOf } from "../run";
import { t, toWtaskError, type Controls } from "../shared";

/** Returns whether any command ran. A failing one throws `teardown_failed`. */
export async function runTeardown(
  repo: Repository,
  facts: WorktreeFacts,
  controls: Controls,
): Promise<boolean> {
  if (facts.health !== "ok" || isUntrusted(facts.record)) return false;
  const commands = commandsToRun(repo, "teardown");
  if (!commands) repo.warn(t("Teardown was skipped, as its commands are not approved yet."));
  if (!commands?.length) return false;

  // With the worktree's mark, what teardown leaves running ends with the rest.
  const env = { ...(await variablesOf(repo, facts)), ...markVariable(repo, facts.record.key) };
  // What setup made is gone from here on, whether or not the removal follows.
  await repo.store.transact(({ ledger }) => {
    const record = ledger.worktrees.find(({ key }) => key === facts.record.key);
    if (record?.setup?.state === "done") record.setup = { state: "pending", step: null };
  });
  const event = eventOf(facts.record);
  repo.store.log("worktree.teardown.before", event);
  try {
    const failure = await runCommands(repo, { commands, cwd: facts.path, env }, controls);
    if (failure) throw teardownFailed(failure);
  } catch (error) {
    repo.store.log("worktree.teardown.failed", { ...event, error: toWtaskError(error).message });
    throw error;
  }
  repo.store.log("worktree.teardown.after", event);
  return true;
}
