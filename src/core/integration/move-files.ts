import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  diffChanges,
  Git,
  isCutShort,
  replaceFiles,
  withScratchStore,
  type Span,
  type StatusEntry,
  type TreeChange,
} from "../git";
import type { Repository } from "../repository";
import { toWtaskError } from "../shared";
import { exists, foldersOf } from "../system";
import {
  changeFiles,
  filesDifferingFrom,
  filesInTheWay,
  isMisread,
  isPlainFile,
  setIndexEntries,
} from "./working-files";

// Moves a checkout's files and index from one commit to another, and back. Its branch follows last.

export function pathsOf(changes: readonly TreeChange[]): Set<string> {
  return new Set(changes.map(({ path }) => path));
}

/** The edited, untracked and ignored files that the changes would overwrite. */
export function obstaclesTo(
  changes: readonly TreeChange[],
  top: string,
  status: readonly StatusEntry[],
): string[] {
  const changing = pathsOf(changes);
  const edited = status
    .filter(({ submodule, states }) => !submodule || !states.startsWith("."))
    .flatMap(({ path, renamedFrom }) => (renamedFrom === null ? [path] : [path, renamedFrom]))
    .filter((path) => changing.has(path));
  return [...new Set([...edited, ...filesInTheWay(top, changes)])];
}

/** `few` are the span's changes, if `areFewAndUnedited` holds for them. */
export function moveFiles(git: Git, span: Span, few?: readonly TreeChange[]): Promise<void> {
  return whenIndexIsFree(async () => {
    if (!few || !(await replaceFiles(git, few))) await readTree(git, span);
  });
}

/** The user's `git add` fails while the index is locked, so it is refreshed only if it must be. */
async function readTree(git: Git, { from, to }: Span): Promise<void> {
  const args = ["read-tree", "-m", "-u", "--no-recurse-submodules", from, to];
  try {
    await git.run(args, { timeoutMs: null });
  } catch (error) {
    if (!toWtaskError(error).message.includes("not uptodate")) throw error;
    await git.run(["update-index", "--refresh"], { expect: [0, 1] });
    await git.run(args, { timeoutMs: null });
  }
}

/** An editor's own `git status` holds the index for a moment, which must not waste a verification. */
async function whenIndexIsFree(work: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await work();
      return;
    } catch (error) {
      if (attempt === 20 || !toWtaskError(error).message.includes("index.lock': File exists"))
        throw error;
      await sleep(100);
    }
  }
}

/** Undoes whatever was written on the way `from` `to`. A file that was edited since stays. */
export async function takeBackIn(
  repo: Repository,
  { path: top, head }: { path: string; head: string },
  { from, to }: Span,
): Promise<void> {
  // What has been committed there since is no longer ours to undo.
  const committed = pathsOf(await diffChanges(repo.git, from, head));
  const changes = (await diffChanges(repo.git, to, from)).filter(
    ({ path }) => !committed.has(path),
  );
  await takeBackIndex(
    repo,
    top,
    to,
    changes.filter((it) => !isMisread(it.path)),
  );
  await takeBackWorkingFiles(repo, top, changes);
}

async function takeBackIndex(
  repo: Repository,
  top: string,
  landed: string,
  changes: TreeChange[],
): Promise<void> {
  const git = repo.git.inCheckout(top);
  const other = new Set(
    await git.fields(["diff-index", "--cached", "-z", "--name-only", landed, "--"]),
  );
  const entries = changes
    .filter(({ path }) => !other.has(path))
    .map(({ path, after }) => ({ ...after, path }));
  if (entries.length > 0) await setIndexEntries(git, entries);
}

function takeBackWorkingFiles(repo: Repository, top: string, all: TreeChange[]): Promise<void> {
  const changes = all.filter(isPlainFile);
  return withScratchStore(
    repo,
    async (scratch) => {
      const place = { scratch, top };
      const other = new Set(await filesDifferingFrom("before", changes, place));
      const git = repo.git.inCheckout(top);
      for (const { path, before } of changes) {
        if (other.has(path) && (await isCutShort(git, path, before.id))) other.delete(path);
      }
      const ours = changes.filter(({ path }) => !other.has(path) || !exists(join(top, path)));
      const kept = new Set(filesInTheWay(top, ours).flatMap((path) => [path, ...foldersOf(path)]));
      const free = ours.filter(({ status, path }) => status !== "added" || !kept.has(path));
      await changeFiles(free, place);
    },
    { forCheckout: true },
  );
}

/** Fails unless the branch, or without one the checkout's HEAD, is still at `from`. */
export async function moveBranch(
  git: Git,
  { branch, from, to, reason }: Span & { branch: string | null; reason: string },
): Promise<void> {
  const ref = branch === null ? "HEAD" : `refs/heads/${branch}`;
  const input = `update ${ref} ${to} ${from}\nupdate ORIG_HEAD ${from}\n`;
  await git.run(["update-ref", "-m", reason, "--stdin"], { input });
}
