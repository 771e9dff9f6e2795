import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  branchHeldBy,
  diffChanges,
  isCutShort,
  resolveCommit,
  updateRef,
  withScratchStore,
  type Git,
  type TreeChange,
} from "../git";
import { requireUsable, surveyWorktrees, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { failed, refused, t, toWtaskError } from "../shared";
import { exists, foldersOf, withLock } from "../system";
import { fileList } from "./file-list";
import { requireNothingHidden } from "./hidden-content";
import { requireNothingPaused } from "./uncommitted";
import {
  changeFiles,
  filesDifferingFrom,
  filesInTheWay,
  isMisread,
  isPlainFile,
  setIndexEntries,
} from "./working-files";

/** The move of a target from one commit to another. */
export interface Landing {
  target: string;
  from: string;
  to: string;
}

/**
 * Moves the target, and its files wherever it is checked out. The files go first: if the branch
 * did, a crash would leave a checkout whose next commit silently reverts the work.
 */
export function land(
  repo: Repository,
  landing: Landing,
  { reason, recordIntent }: { reason: string; recordIntent: () => Promise<void> },
): Promise<void> {
  const { target, from, to } = landing;
  return withLandingLock(repo, async () => {
    const checkouts = await checkLanding(repo, landing);
    await recordIntent();
    try {
      for (const { path } of checkouts) {
        await whenIndexIsFree(() => moveFiles(repo.git.inCheckout(path), landing));
      }
      // Run where it is checked out, git also notes the move in that HEAD's reflog.
      const git = checkouts[0] ? repo.git.inCheckout(checkouts[0].path) : repo.git;
      await updateRef(git, { name: `refs/heads/${target}`, commit: to, expected: from, reason });
    } catch (error) {
      await takeBackFiles(repo, landing).catch((cause: unknown) => {
        throw failed(
          "landing_stuck",
          t(
            "{0} has not moved, but its files could not be put back: {1}",
            target,
            toWtaskError(cause).message,
          ),
          { hint: "wtask doctor --fix", cause },
        );
      });
      await requireUnmoved(repo, landing);
      throw error;
    }
  });
}

/** The user's `git add` fails while the index is locked, so it is refreshed only if it must be. */
async function moveFiles(git: Git, { from, to }: Landing): Promise<void> {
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

export function withLandingLock<T>(repo: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(join(repo.store.folder, "landing-lock"), work);
}

/** Throws unless the landing would overwrite nothing. Returns the target's checkouts. */
export async function checkLanding(repo: Repository, landing: Landing): Promise<WorktreeFacts[]> {
  const [checkouts, changes] = await Promise.all([
    checkoutsOf(repo, landing.target),
    diffChanges(repo.git, landing.from, landing.to),
    requireUnmoved(repo, landing),
  ]);
  const changing = new Set(changes.map(({ path }) => path));
  for (const checkout of checkouts) {
    const status = await requireNothingPaused(repo, requireUsable(checkout));
    const edited = status
      .filter(({ submodule, states }) => !submodule || !states.startsWith("."))
      .flatMap(({ path, renamedFrom }) => (renamedFrom === null ? [path] : [path, renamedFrom]))
      .filter((path) => changing.has(path));
    const files = [...new Set([...edited, ...filesInTheWay(checkout.path, changes)])];
    if (files.length > 0) {
      throw refused(
        "files_in_the_way",
        t(
          "Integrating would overwrite these files in {0}. Commit or move them first:\n{1}",
          checkout.path,
          fileList(files),
        ),
        { details: { files, path: checkout.path } },
      );
    }
    await requireNothingHidden(repo.git.inCheckout(checkout.path), () => changing);
  }
  return checkouts;
}

/** Undoes whatever a landing wrote before the branch could move. A file that was edited since stays. */
export async function takeBackFiles(
  repo: Repository,
  { target, from, to }: Landing,
): Promise<void> {
  const undoing = await diffChanges(repo.git, to, from);
  for (const { path: top, branch, head } of await checkoutsOf(repo, target)) {
    if (branch !== target || !head || !exists(top)) continue;
    // What has been committed there since is no longer ours to undo.
    const committed = new Set((await diffChanges(repo.git, from, head)).map(({ path }) => path));
    const changes = undoing.filter(({ path }) => !committed.has(path));
    await takeBackIndex(
      repo,
      top,
      to,
      changes.filter((it) => !isMisread(it.path)),
    );
    await takeBackWorkingFiles(repo, top, changes);
  }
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

/** Also those where a rebase or a bisect has left the branch for a while. */
export async function checkoutsOf(repo: Repository, target: string): Promise<WorktreeFacts[]> {
  return (await surveyWorktrees(repo)).filter((it) => it.gitDir && branchHeldBy(it) === target);
}

async function requireUnmoved(repo: Repository, { target, from }: Landing): Promise<void> {
  if ((await resolveCommit(repo.git, `refs/heads/${target}`)) === from) return;
  throw refused(
    "target_moved",
    t("{0} has moved in the meantime, and was left as it is. Integrate again.", target),
  );
}
