import { readCone, runCheckoutHook } from "../checkout";
import { commandsToRun, isUntrusted, requireTrusted } from "../config";
import { readGitSettings } from "../git";
import {
  describeWorktree,
  eventOf,
  get,
  recordByKey,
  type UsableWorktree,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { holdWorktree, setupLease, variablesOf, type Held } from "../run";
import {
  cancelled,
  hasErrorCode,
  refused,
  shellWord,
  t,
  toWtaskError,
  type Controls,
} from "../shared";
import type { WorktreeRecord } from "../store";
import { runNotingLocks } from "./note-locks";
import { provisionFiles } from "./provision";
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
export async function runSetup(
  repo: Repository,
  name: string,
  controls: Controls = {},
  options: SetupOptions = {},
): Promise<SetupResult> {
  const commands = commandsToRun(repo, "setup");
  const held = await holdForSetup(repo, name, options);
  if (!held) return { ...(await get(repo, name)), skipped: "untrusted" };
  const { facts, lease, wasUntrusted } = held;

  const log = openSetupLog(facts.gitDir, controls);
  let step: string | null = null;
  try {
    let provided = 0;
    if (wasUntrusted || !options.filesProvided) {
      const choices = { globs: options.includeGlobs, cone: await readCone(repo, facts) };
      provided = await provisionFiles(repo, facts, choices, log.controls);
    }
    if (wasUntrusted && facts.head) {
      await runCheckoutHook(
        repo,
        { path: facts.path, commit: facts.head },
        await readGitSettings(repo),
        log.controls,
      );
    }
    if (commands?.length) {
      const beforeEach = (command: string): Promise<void> => {
        step = command;
        return setState(repo, facts, { state: "running", step });
      };
      const hint = `The worktree is usable. To try again: wtask setup ${shellWord(facts.name)}`;
      const list = { commands, env: await variablesOf(repo, facts), lease, beforeEach, hint };
      await runNotingLocks(repo, facts, list, log.controls);
    }
    // "Done" would say that the worktree was made ready.
    const didNothing = commands?.length === 0 && provided === 0;
    const state = commands ? "done" : "pending";
    await setState(repo, facts, didNothing ? null : { state, step: null }, "after");
  } catch (thrown) {
    // A step that was ended by Stop exits like one that failed.
    const error = lease.wasStopped() ? cancelled() : thrown;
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

/** Null for a pull request that is still not trusted. */
async function holdForSetup(
  repo: Repository,
  name: string,
  { trust }: SetupOptions,
): Promise<(Held & { wasUntrusted: boolean }) | null> {
  let wasUntrusted = false;
  try {
    const held = await holdWorktree(repo, name, (tx, facts) => {
      const { record } = facts;
      if (!trust) requireTrusted(record);
      if (setupLease(repo, facts.path))
        throw refused("setup_running", t('Setup is already running in "{0}".', facts.name));
      wasUntrusted = isUntrusted(record);
      if (wasUntrusted && record.pull_request) {
        record.pull_request.trusted = true;
        tx.emit("worktree.trusted", eventOf(record));
      }
      tx.emit("worktree.setup.before", eventOf(record));
      tx.save();
      // Whoever sees the lease must not find the output of an earlier run.
      clearSetupLog(facts.gitDir);
      return { kind: "setup", label: "setup" };
    });
    return { ...held, wasUntrusted };
  } catch (error) {
    if (hasErrorCode(error, "untrusted_code")) return null;
    throw error;
  }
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
