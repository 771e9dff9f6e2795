import { statSync } from "node:fs";
import { join } from "node:path";
import { approvedCommands, isUntrusted, readConfig } from "../config";
import { readGitLink } from "../git";
import {
  describeWorktree,
  locateUsable,
  lockAsItIs,
  readInstalledLocks,
  writeInstalledLocks,
  type InstalledLock,
  type UsableWorktree,
} from "../model";
import { findUsers, sortReplaceable } from "../removal";
import type { Repository } from "../repository";
import {
  findPackageFolders,
  findSetupInstalls,
  outdatedInstalls,
  readInstallTimes,
  runInstalls,
  whyWholeSetup,
  type SetupInstall,
} from "../setup";
import { shellWord, shorten, t, toWtaskError, type Controls } from "../shared";
import { liveLeases } from "../store";
import { samePath } from "../system";

/** A shell that waits for its user reads no packages. What it runs counts by itself. */
const SHELL = /^-?((ba|da|z|k|c|tc|fi)?sh|nu|pwsh|tmux.*) \(/;

/**
 * Call it after changing the files of the worktree at `path`. It installs if a lock file differs
 * from what setup installed, and otherwise starts no process. Where installing is not safe or fails,
 * it warns and leaves `packages: outdated`. With `areGone`, it installs whatever the lock files
 * say. Returns whether it installed.
 */
export async function followPackages(
  repo: Repository,
  path: string,
  controls: Controls = {},
  { areGone = false } = {},
): Promise<boolean> {
  const commands = readConfig(repo).setup;
  const found = findSetupInstalls(path, commands);
  const gitDir = found.length > 0 ? readGitLink(path) : null;
  if (!gitDir) return false;
  noteEarlierSetup({ path, gitDir }, found);
  const noted = readInstalledLocks({ path, gitDir });
  if (noted.length === 0) return false;
  if (areGone)
    writeInstalledLocks(
      gitDir,
      noted.map((lock) => ({ ...lock, version: null, digest: null })),
    );
  const installs = outdatedInstalls({ path, gitDir }, found);
  if (installs.length === 0) return false;
  const facts = await locateUsable(repo, path);
  const setUp = `wtask setup ${shellWord(facts.name)}`;
  const leave = (reason: string, command: string): false => {
    repo.warn(
      t('The packages of "{0}" need installing. {1} To do it: {2}', facts.name, reason, command),
    );
    return false;
  };
  try {
    const worktree = await describeWorktree(repo, facts);
    // Its conflicts come first, and the lock file may be one of them.
    if (worktree.paused)
      return leave(t("Finish the {0} first.", worktree.paused), `${setUp} --packages`);
    if (isUntrusted(facts.record))
      return leave(t("The pull request is not trusted."), `${setUp} --trust`);
    if (!approvedCommands(repo, "setup"))
      return leave(
        t("The setup commands are not approved yet."),
        `wtask approve && ${setUp} --packages`,
      );
    const needsAll = await whyWholeSetup(repo, facts, commands, installs);
    if (needsAll) return leave(needsAll, setUp);
    // The slow check first, so that the other is fresh when the install starts.
    const danger = (await findEdits(repo, facts, installs)) ?? (await findUse(repo, facts));
    if (danger) return leave(danger, `${setUp} --packages`);
    await runInstalls(repo, path, installs, controls, { areUntouched: true });
    return true;
  } catch (error) {
    return leave(toWtaskError(error).message, `${setUp} --packages`);
  }
}

/** Of a worktree that an earlier release set up, only the time of the install is known. */
function noteEarlierSetup(
  checkout: { path: string; gitDir: string },
  installs: readonly SetupInstall[],
): void {
  const { path, gitDir } = checkout;
  if (readInstalledLocks(checkout).length > 0) return;
  const at = readInstallTimes(gitDir).findLast(({ by }) => by === "commands")?.end;
  if (at === undefined) return;
  const noteOf = (file: string): InstalledLock =>
    statSync(join(path, file)).mtimeMs < at
      ? { ...lockAsItIs(path, file), at }
      : { file, version: null, digest: null, at };
  writeInstalledLocks(gitDir, installs.flatMap(({ locks }) => locks).map(noteOf));
}

async function findEdits(
  repo: Repository,
  { path, gitDir }: UsableWorktree,
  installs: readonly SetupInstall[],
): Promise<string | null> {
  const locks = installs.flatMap((it) => it.locks);
  const sorted = await sortReplaceable(
    // That a folder may go with its worktree does not let an update undo edits there.
    { top: path, gitDir, isDeclared: () => false },
    await findPackageFolders(repo, path, locks),
  );
  const files = sorted.flatMap(({ unexplained, unreadable }) => [...unexplained, ...unreadable]);
  if (files.length === 0) return null;
  return t("That may overwrite your changes to {0}.", shorten(files.join(", "), 300));
}

async function findUse(repo: Repository, facts: UsableWorktree): Promise<string | null> {
  const held = liveLeases(repo.store)
    .filter(({ kind, path }) => kind !== "window" && samePath(path, facts.path))
    .map(({ label }) => label);
  const users =
    held.length > 0
      ? held
      : (await findUsers(repo, facts)).atRisk
          .flatMap(({ kind, items }) => (kind === "process" ? items : []))
          .filter((item) => !SHELL.test(item));
  return users.length > 0 ? t("They are in use by {0}.", shorten(users.join(", "), 300)) : null;
}
