import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cliPath } from "../scripts/project";
import { WorktreeManager } from "../src/core/manager";
import { cloneRepository, git, write } from "../test/support/sandbox";
import { editableFiles, generatedRepository, type Size } from "./generate";
import { settle, time } from "./measure";

/** Runs the work on a new clone, and frees the disk afterwards. Spares are off unless it says so. */
export async function withClone<T>(size: Size, work: (main: string) => Promise<T>): Promise<T> {
  return withCloneOf(await generatedRepository(size), work);
}

export async function withCloneOf<T>(
  origin: string,
  work: (main: string) => Promise<T>,
): Promise<T> {
  const main = await makeClone(origin);
  return work(main).finally(() => deleteClone(main));
}

const busyClones = new Map<Size, { main: string; worktrees: string[] }>();

/** Runs the work on a clone with 20 edited worktrees, which scenarios share. */
export async function withBusyClone<T>(
  size: Size,
  work: (main: string, worktrees: string[]) => Promise<T>,
): Promise<T> {
  if (!busyClones.has(size)) {
    const main = await makeClone(await generatedRepository(size));
    busyClones.set(size, { main, worktrees: await createBusyWorktrees(main, 20) });
  }
  const { main, worktrees } = busyClones.get(size);
  return work(main, worktrees);
}

export async function deleteBusyClones(): Promise<void> {
  for (const { main } of busyClones.values()) await deleteClone(main);
}

async function makeClone(origin: string): Promise<string> {
  const main = cloneRepository(origin, "--quiet");
  configure(main, { spare: "never" });
  await putInUse(main);
  return main;
}

/** Deleting waits on the disk, so several files at a time is many times faster than `rmSync`. */
function deleteClone(main: string): Promise<void> {
  return rm(dirname(main), { recursive: true, force: true, maxRetries: 10 });
}

export function configure(main: string, config: object): void {
  write(main, { ".git/wtask/config.json": JSON.stringify(config) });
}

export function node(...args: string[]): string {
  return execFileSync(process.execPath, args, {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: Infinity,
  });
}

export function wtask(main: string, ...args: string[]): string {
  return node(cliPath, "-C", main, ...args);
}

export function createWorktree(main: string, name: string): string {
  return JSON.parse(wtask(main, "create", name, "--json")).path;
}

export function addGitWorktree(main: string, name: string): string {
  const path = join(dirname(main), name);
  git(main, "worktree", "add", "--quiet", "-b", name, path);
  return path;
}

/** Makes worktrees that each have one edited file. */
export async function createBusyWorktrees(main: string, count: number): Promise<string[]> {
  const { worktrees } = await WorktreeManager.open(main);
  const paths: string[] = [];
  for (let n = 0; n < count; n++) paths.push((await worktrees.create({ name: `busy-${n}` })).path);
  for (const path of paths) appendFileSync(join(path, editableFiles[0]), `Edited in ${path}\n`);
  await putInUse(...paths);
  // Otherwise the first timed command would start them.
  wtask(main, "chores");
  return paths;
}

/** Refreshes the index, as the first `git status` in any checkout does. */
export async function putInUse(...checkouts: string[]): Promise<void> {
  await settle();
  for (const checkout of checkouts) git(checkout, "status", "--short");
}

/** Times the removal of a worktree that has been in use. */
export async function timeRemoval(
  path: string,
  remove: (path: string) => unknown,
): Promise<number> {
  await putInUse(path);
  return time(() => remove(path));
}
