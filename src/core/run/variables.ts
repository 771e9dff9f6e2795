import { shieldLinkedPackages } from "../checkout";
import { expandPlaceholders, readConfig, warnIfWaiting } from "../config";
import { withoutOtherCheckouts } from "../git";
import { findLive, recordOf, surveyWorktrees, taskIdOf, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { digest } from "../shared";
import type { EnvironmentChanges } from "../system";
import { resourcesOf, type ResourceOwner } from "./resources";

export type Variables = Record<string, string>;

/**
 * Readies the checkout at `top` for a command or a shell, and returns all that must change in the
 * environment that it would inherit.
 */
export function prepareForCommand(
  repo: Repository,
  top: string,
  variables: Variables,
  command?: string,
): EnvironmentChanges {
  shieldLinkedPackages(repo, top, command);
  return { ...withoutOtherCheckouts(top), ...variables };
}

/** The same for the user's shell, in any worktree or the main checkout. */
export async function prepareForShell(repo: Repository, name: string): Promise<EnvironmentChanges> {
  const facts = findLive(repo, await surveyWorktrees(repo), name);
  return prepareForCommand(repo, facts.path, await variablesOf(repo, facts));
}

/** The `WTASK_*` variables and the configured `env`, for any worktree or the main checkout. */
export async function worktreeVariables(repo: Repository, name: string): Promise<Variables> {
  return variablesOf(repo, findLive(repo, await surveyWorktrees(repo), name));
}

/** Call it outside any transaction: a foreign worktree may first need a record. */
export async function variablesOf(repo: Repository, facts: WorktreeFacts): Promise<Variables> {
  const key = facts.main
    ? keyOfPath(facts.path)
    : facts.record.key ||
      (await repo.store.transact(
        async (tx) =>
          recordOf(tx, findLive(repo, await surveyWorktrees(repo, tx.ledger), facts.path)).key,
      ));
  return variablesFor(repo, { ...facts, key, taskId: taskIdOf(facts.record) });
}

export async function variablesFor(
  repo: Repository,
  checkout: ResourceOwner & { branch: string | null; taskId: number | null },
): Promise<Variables> {
  warnIfWaiting(repo, "env");
  const { env } = readConfig(repo);
  const resources = await resourcesOf(repo, checkout);
  const values = { ...resources, name: checkout.name };
  return {
    ...Object.fromEntries(
      Object.entries(env).map(([name, value]) => [name, expandPlaceholders(value, values)]),
    ),
    WTASK_NAME: checkout.name,
    WTASK_ID: resources.id,
    WTASK_PATH: checkout.path,
    WTASK_MAIN: repo.primary.checkout?.path ?? repo.commonDir,
    WTASK_BRANCH: checkout.branch ?? "",
    WTASK_TASK_ID: String(checkout.taskId ?? ""),
    WTASK_PORT: String(resources.port),
    WTASK_TMP: resources.tmp,
  };
}

/** The key for a checkout that has no record. */
export function keyOfPath(path: string): string {
  return digest(path).slice(0, 12);
}
