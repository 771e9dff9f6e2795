import { readConfig } from "../config";
import { lockAsItIs, readInstalledLocks, writeInstalledLocks, type InstalledLock } from "../model";
import type { Repository } from "../repository";
import type { CommandList } from "../run";
import type { Controls } from "../shared";
import { describeStep } from "../system";
import { runSetupCommands } from "./provision";
import { findSetupInstalls } from "./setup-installs";

const KEEPS_LOCK = / (ci|clean-install|--frozen\S*|--immutable|--locked)\b/;

/** Runs setup commands in a worktree, and notes which lock files its packages now come from. */
export async function runNotingLocks(
  repo: Repository,
  checkout: { path: string; gitDir: string },
  list: Omit<CommandList, "cwd"> & { hint?: string },
  controls: Controls,
): Promise<void> {
  const { path, gitDir } = checkout;
  const note = (changed: InstalledLock[]): void => {
    if (changed.length === 0) return;
    const others = readInstalledLocks(checkout).filter(
      ({ file }) => !changed.some((it) => it.file === file),
    );
    writeInstalledLocks(gitDir, [...others, ...changed]);
  };
  const waiting = [...list.commands];
  let running: { command: string; locks: Omit<InstalledLock, "at">[] } = { command: "", locks: [] };
  const noteUnfinished = (at: number | null): void =>
    note(running.locks.map(({ file }) => ({ file, version: null, digest: null, at })));
  const noteFinished = (): void => {
    // Git may have changed the file meanwhile. Only an install that may write it has seen that.
    const mayWrite = !KEEPS_LOCK.test(running.command);
    const locks = running.locks.map((it) => (mayWrite ? lockAsItIs(path, it.file) : it));
    note(locks.map((lock) => ({ ...lock, at: Date.now() + 1 })));
  };
  const beforeEach = async (step: string): Promise<void> => {
    const [command] = waiting;
    if (command !== undefined && describeStep(command, path) === step) {
      waiting.shift();
      noteFinished();
      const files = findSetupInstalls(path, [command]).flatMap(({ locks }) => locks);
      running = { command, locks: files.map((file) => lockAsItIs(path, file)) };
      noteUnfinished(null);
    }
    await list.beforeEach?.(step);
  };
  try {
    await runSetupCommands(repo, checkout, { ...list, beforeEach }, controls);
  } catch (error) {
    noteUnfinished(Date.now() + 1);
    throw error;
  }
  noteFinished();
  forgetOtherLocks(checkout, readConfig(repo).setup);
}

/** Stops following lock files that the commit or the setup commands no longer have. */
function forgetOtherLocks(
  checkout: { path: string; gitDir: string },
  commands: readonly string[],
): void {
  const used = findSetupInstalls(checkout.path, commands).flatMap(({ locks }) => locks);
  const noted = readInstalledLocks(checkout);
  const kept = noted.filter(({ file }) => used.includes(file));
  if (kept.length < noted.length) writeInstalledLocks(checkout.gitDir, kept);
}
