import { readCone, runCheckoutHook } from "../checkout";
import { commandsToRun, isUntrusted, readConfig } from "../config";
import { readGitSettings } from "../git";
import {
  describeWorktree,
  eventOf,
  findLive,
  recordByKey,
  recordOf,
  requireLinked,
  requireUsable,
  surveyWorktrees,
  type UsableWorktree,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { runCommands, setupFailed, setupLease, variablesOf } from "../run";
import { hasErrorCode, refused, shellWord, t, toWtaskError, type Controls } from "../shared";
import { takeLease, type HeldLease, type WorktreeRecord } from "../store";
import { enableAttribution } from "./attribution";
import { recordInstall } from "./install-times";
import { provideFiles } from "./provide-files";
import { clearSetupLog, openSetupLog } from "./setup-log";

export interface SetupOptions {
  /** The user trusts this pull request's code. */
  trust?: boolean;
  /** More ignored files to copy, as VS Code globs. */
  includeGlobs?: readonly string[];
  /** It has just been created with its files, so they need not be looked for again. */
  filesProvided?: boolean;
}

/** `skipped` says why the commands did not run. `setup` is null if there was nothing to do. */
export type SetupResult = Worktree & { skipped: "unapproved" | "untrusted" | null };

/**
 * Provides the files that are missing, then runs the setup commands.
 * A failing step throws `setup_failed`, and leaves a usable worktree.
 */
export async function run(
  repo: Repository,
  name: string,
  controls: Controls = {},
  options: SetupOptions = {},
): Promise<SetupResult> {
  const commands = commandsToRun(repo, "setup");
  const { facts, lease, wasUntrusted } = await repo.store.transact(async (tx) => {
    const facts = requireUsable(
      requireLinked(findLive(repo, await surveyWorktrees(repo, tx.ledger), name)),
    );
    const record = recordOf(tx, facts);
    const wasUntrusted = isUntrusted(record);
    if (wasUntrusted && !options.trust) return { facts, lease: null, wasUntrusted };
    if (setupLease(repo, facts.path))
      throw refused("setup_running", t('Setup is already running in "{0}".', facts.name));
    if (wasUntrusted && record.pull_request) {
      record.pull_request.trusted = true;
      tx.emit("worktree.trusted", eventOf(record));
    }
    tx.emit("worktree.setup.before", eventOf(record));
    tx.save();
    // Whoever sees the lease must not find the output of an earlier run.
    clearSetupLog(facts.gitDir);
    return {
      facts,
      wasUntrusted,
      lease: takeLease(repo.store, { path: facts.path, kind: "setup", label: "setup" }),
    };
  });
  if (!lease) return { ...(await describeWorktree(repo, facts)), skipped: "untrusted" };

  const log = openSetupLog(facts.gitDir, controls);
  let step: string | null = null;
  try {
    const provided =
      wasUntrusted || !options.filesProvided
        ? await provideAgain(repo, facts, options, log.controls)
        : 0;
    if (wasUntrusted && facts.head) {
      await runCheckoutHook(
        repo,
        { path: facts.path, commit: facts.head },
        await readGitSettings(repo),
        log.controls,
      );
    }
    await runSteps(repo, facts, { commands: commands ?? [], lease }, log.controls, (command) => {
      step = command;
      return setState(repo, facts, { state: "running", step });
    });
    // "Done" would say that the worktree was made ready.
    const didNothing = commands?.length === 0 && provided === 0;
    const state = commands ? "done" : "pending";
    await setState(repo, facts, didNothing ? null : { state, step: null }, "after");
  } catch (error) {
    const state = hasErrorCode(error, "cancelled") ? "cancelled" : "failed";
    log.write(`${toWtaskError(error).message}\n`);
    await setState(repo, facts, { state, step }, "failed");
    throw error;
  } finally {
    log.close();
    lease.release();
  }
  return { ...(await describeWorktree(repo, facts)), skipped: commands ? null : "unapproved" };
}

async function provideAgain(
  repo: Repository,
  facts: UsableWorktree,
  { includeGlobs = [] }: SetupOptions,
  controls: Controls,
): Promise<number> {
  const config = readConfig(repo);
  const [{ hooksFolder }, cone] = await Promise.all([readGitSettings(repo), readCone(repo, facts)]);
  if (config.attribution) await enableAttribution(repo, facts.path);
  return provideFiles(repo, facts, { config, globs: includeGlobs, hooksFolder, cone }, controls);
}

async function runSteps(
  repo: Repository,
  facts: UsableWorktree,
  { commands, lease }: { commands: readonly string[]; lease: HeldLease },
  controls: Controls,
  beforeEach: (command: string) => Promise<void>,
): Promise<void> {
  if (commands.length === 0) return;
  const env = await variablesOf(repo, facts);
  const failure = await recordInstall(facts.gitDir, () =>
    runCommands(repo, { commands, cwd: facts.path, env, lease, beforeEach }, controls),
  );
  if (failure)
    throw setupFailed(
      failure,
      `The worktree is usable. To try again: wtask setup ${shellWord(facts.name)}`,
    );
}

function setState(
  repo: Repository,
  facts: UsableWorktree,
  setup: WorktreeRecord["setup"],
  event?: "after" | "failed",
): Promise<void> {
  return repo.store.transact((tx) => {
    facts.record = Object.assign(recordByKey(tx.ledger, facts.record.key), { setup });
    if (event) tx.emit(`worktree.setup.${event}`, { ...eventOf(facts.record), ...setup });
  });
}
