import { commandsToRun, requireTrusted } from "../config";
import {
  eventOf,
  get,
  isOutdated,
  locateUsable,
  readInstalledLocks,
  requireLinked,
  type UsableWorktree,
  type Worktree,
} from "../model";
import { parseInstall, returnPackages } from "../packages";
import type { Repository } from "../repository";
import { holdWorktree, setupLease, variablesOf } from "../run";
import { refused, shellWord, t, toWtaskError, type Controls } from "../shared";
import { describeStep } from "../system";
import { runNotingLocks } from "./note-locks";
import { didSetupChangePackages } from "./package-folders";
import { findSetupInstalls, type SetupInstall } from "./setup-installs";
import { clearSetupLog, openSetupLog } from "./setup-log";

/** Runs the installs among the setup commands, and nothing else. A failure throws `setup_failed`. */
export async function installPackages(
  repo: Repository,
  name: string,
  controls: Controls = {},
): Promise<Worktree> {
  const facts = requireLinked(await locateUsable(repo, name));
  requireTrusted(facts.record);
  const commands = commandsToRun(repo, "setup");
  if (!commands) {
    throw refused("approval_needed", t("The setup commands are not approved yet."), {
      hint: "wtask approve",
    });
  }
  const all = findSetupInstalls(facts.path, commands);
  const hint = `wtask setup ${shellWord(facts.name)}`;
  if (all.length === 0) {
    throw refused("no_install", t("No setup command installs from a lock file."), { hint });
  }
  const outdated = outdatedInstalls(facts, all);
  const installs = outdated.length > 0 ? outdated : all;
  const obstacle = await whyWholeSetup(repo, facts, commands, installs);
  if (obstacle) throw refused("no_install", obstacle, { hint });
  await runInstalls(repo, facts.path, installs, controls);
  return get(repo, facts.path);
}

/** Those with a lock file that has changed, or is new. */
export function outdatedInstalls(
  facts: { path: string; gitDir: string },
  installs: readonly SetupInstall[],
): SetupInstall[] {
  const noted = readInstalledLocks(facts);
  return installs.filter(({ locks }) =>
    locks.some((file) => {
      const lock = noted.find((it) => it.file === file);
      return !lock || isOutdated(facts.path, lock);
    }),
  );
}

/** Why these installs cannot run without the other setup commands, if so. */
export async function whyWholeSetup(
  repo: Repository,
  facts: UsableWorktree,
  commands: readonly string[],
  installs: readonly SetupInstall[],
): Promise<string | null> {
  for (const install of installs) {
    const step = describeStep(install.command, facts.path);
    if (install.alone === null) return t('The install in "{0}" cannot run by itself.', step);
    if (await didSetupChangePackages(repo, facts, commands, install))
      return t('Setup changes the packages after "{0}", and installing would undo that.', step);
  }
  return null;
}

/** Counts as setup for whoever waits, watches or cancels, but leaves setup's own state as it is. */
export async function runInstalls(
  repo: Repository,
  path: string,
  installs: readonly SetupInstall[],
  controls: Controls,
  { areUntouched = false } = {},
): Promise<void> {
  const { facts, lease } = await holdWorktree(repo, path, (tx, { name, gitDir, record }) => {
    requireTrusted(record);
    if (setupLease(repo, path))
      throw refused("setup_running", t('Setup is already running in "{0}".', name));
    tx.emit("worktree.setup.before", eventOf(record));
    tx.save();
    clearSetupLog(gitDir);
    return { kind: "setup", label: "setup" };
  });
  const log = openSetupLog(facts.gitDir, controls);
  const event = { ...eventOf(facts.record), packages: true };
  try {
    const commands = installs.flatMap(({ alone }) => alone ?? []);
    const hint = `To try again: wtask setup ${shellWord(facts.name)} --packages`;
    const list = { commands, env: await variablesOf(repo, facts), lease, hint };
    // `npm ci` starts by deleting the packages, and where there are none, a kept copy can stand in.
    const clean = commands.filter((it) => parseInstall(it)?.tool === "npm" && / ci( |$)/.test(it));
    if (areUntouched) await returnPackages(repo, path, clean);
    await runNotingLocks(repo, facts, list, log.controls);
    repo.store.log("worktree.setup.after", event);
  } catch (error) {
    log.write(`${toWtaskError(error).message}\n`);
    repo.store.log("worktree.setup.failed", event);
    throw error;
  } finally {
    log.close();
    lease.release();
  }
}
