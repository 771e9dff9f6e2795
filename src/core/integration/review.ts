import type { Readable } from "node:stream";
import {
  diffChanges,
  forkPoint,
  SUBMODULE_MODE,
  withScratchStore,
  type Git,
  type Ref,
  type ScratchStore,
  type Snapshot,
  type TreeChange,
} from "../git";
import { unlandedWork } from "../merged";
import {
  describeWorktree,
  findLive,
  readTargetRefs,
  requireReadable,
  surveyFor,
  surveyWorktrees,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";

export interface ChangedFile {
  status: TreeChange["status"];
  /** Relative to the top, with forward slashes. */
  path: string;
  renamed_from: string | null;
  submodule: boolean;
}

export interface Review {
  /** The commit that the files are compared with. */
  base: string;
  files: ChangedFile[];
}

/** Everything that a worktree changed that its target does not have, committed or not. */
export function changedFiles(repo: Repository, name: string): Promise<Review> {
  return withScratchStore(repo, async (scratch) => {
    // The base is read again later, so it must outlast the scratch store.
    const [base, work] = await endsOfDiff(repo, scratch, { name, store: repo.git });
    return { base, files: await listFiles(scratch.git, base, work) };
  });
}

/** How the files of `other` differ from those of `name`, as both are on disk. */
export function compare(repo: Repository, name: string, other: string): Promise<ChangedFile[]> {
  return withScratchStore(repo, async (scratch) =>
    listFiles(scratch.git, ...(await endsOfDiff(repo, scratch, { name, other }))),
  );
}

/** Streams what `changedFiles` or, with `other`, `compare` lists, as a patch. */
export function readPatch(
  repo: Repository,
  { name, other, binary }: { name: string; other?: string; binary: boolean },
  consume: (patch: Readable) => Promise<void>,
): Promise<void> {
  return withScratchStore(repo, async (scratch) => {
    const ends = await endsOfDiff(repo, scratch, { name, other });
    const options = ["--patch", "--find-renames", "--ignore-submodules=none"];
    if (binary) options.push("--binary");
    await scratch.git.run(["-c", "core.quotePath=false", "diff-tree", ...options, ...ends, "--"], {
      consume,
      timeoutMs: null,
    });
  });
}

/** A file of a commit, as a checkout would write it. Null if the commit has no such file. */
export async function fileAt(
  repo: Repository,
  commit: string,
  path: string,
): Promise<Buffer | null> {
  const args = ["cat-file", "--filters", "--end-of-options", `${commit}:${path}`];
  try {
    return (await repo.git.run(args)).stdout;
  } catch (error) {
    const listing = ["--literal-pathspecs", "ls-tree", "--end-of-options", commit, path];
    if ((await repo.git.text(listing)) === "") return null;
    throw error;
  }
}

/** Where the work that the target lacks starts. If that is not git's fork point, `in` is the copy that tells. */
export async function startOfUnlanded(
  repo: Repository,
  work: { worktree: Worktree; snapshot: Snapshot; refs: readonly Pick<Ref, "commit">[] },
  git: Git,
  store: Git = git,
): Promise<{ base: string; in: string | null }> {
  const { worktree, snapshot, refs } = work;
  // An unfinished merge has the target's files already.
  const [head, merging] = snapshot.parents;
  if (merging && refs[0] && worktree.foundations.includes(merging)) {
    return { base: merging, in: refs[0].commit };
  }
  const targets = merging ? [] : refs.map(({ commit }) => commit);
  const [unlanded, fork] = await Promise.all([
    unlandedWork(repo, { ...worktree, head }, targets, store),
    startOfWork(git, worktree, snapshot, refs),
  ]);
  if (!unlanded || unlanded.start === fork) return { base: fork, in: null };
  return { base: unlanded.start, in: unlanded.target };
}

/** Where the work left its target. With the target gone, its base is what is left. */
async function startOfWork(
  git: Git,
  { base }: Pick<Worktree, "base">,
  { commit, parents }: Snapshot,
  targetRefs: readonly Pick<Ref, "commit">[],
): Promise<string> {
  const tips = [...new Set(targetRefs.map((ref) => ref.commit))];
  const tip = parents.length > 1 ? commit : parents[0];
  return (await forkPoint(git, tip, tips)) ?? base?.commit ?? parents[0];
}

/** The worktrees of these names. Throws unless each can be worked with. */
export async function usableWorktrees(repo: Repository, names: string[]): Promise<Worktree[]> {
  const all = await surveyWorktrees(repo);
  const found = names.map((name) => requireReadable(findLive(repo, all, name)));
  return Promise.all(found.map((facts) => describeWorktree(repo, facts)));
}

export async function usableWorktree(repo: Repository, name: string): Promise<Worktree> {
  const found = findLive(repo, await surveyFor(repo, name), name);
  return describeWorktree(repo, requireReadable(found));
}

export async function refsOfTarget(repo: Repository, target: string | null): Promise<Ref[]> {
  return (await readTargetRefs(repo, [target])).get(target ?? "") ?? [];
}

export async function endsOfDiff(
  repo: Repository,
  scratch: ScratchStore,
  { name, other, store = scratch.git }: { name: string; other?: string; store?: Git },
): Promise<[from: string, to: string]> {
  const names = other === undefined ? [name] : [name, other];
  const [worktree, second] = (await usableWorktrees(repo, names)) as [Worktree, Worktree?];
  const snapshot = await scratch.snapshot(worktree);
  if (second) return [snapshot.commit, (await scratch.snapshot(second)).commit];
  const refs = await refsOfTarget(repo, worktree.target);
  const { base } = await startOfUnlanded(repo, { worktree, snapshot, refs }, scratch.git, store);
  return [base, snapshot.commit];
}

export async function listFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  return (await diffChanges(git, from, to, { renames: true })).map((change) => ({
    status: change.status,
    path: change.path,
    renamed_from: change.renamedFrom,
    submodule: [change.before.mode, change.after.mode].includes(SUBMODULE_MODE),
  }));
}
