import * as fs from "node:fs";
import { join } from "node:path";
import { isSparse, releaseRecord, shieldRecord, writeGitLink, type GitSettings } from "../../git";
import type { Repository } from "../../repository";
import { now } from "../../shared";
import { thisProcess } from "../../system";
import type { EmptyWorktree } from "../empty-worktree";
import { conditionsOf, readReplacements } from "./conditions";
import { hasUntouchedFiles, isAsSealed } from "./fill";
import { abandon, changeSpareState, deleteSpare, readSpareState } from "./state";

/**
 * Moves the spare's files and index into an empty worktree, if they are what a checkout of their
 * commit would give there. Returns null with the worktree as it was. Unless the files are `exact`,
 * `reset --hard` must follow.
 */
export async function takeSpare(
  repo: Repository,
  worktree: EmptyWorktree,
  reading: Promise<GitSettings>,
): Promise<{ exact: boolean } | null> {
  const { folder, seal } = readSpareState(repo).spares.find((spare) => spare.seal) ?? {};
  if (!folder || !seal || worktree.sparse || fs.readdirSync(worktree.path).length > 1) return null;
  const [settings, replacements, sameAttributes, exact, isIntact] = await Promise.all([
    reading,
    readReplacements(repo),
    haveSameAttributes(repo, seal.commit, worktree.commit),
    seal.whole && seal.commit === worktree.commit && hasUntouchedFiles(repo, folder),
    // The git calls run meanwhile.
    new Promise(setImmediate).then(() => isAsSealed(folder, seal)),
  ]);
  const top = join(folder, "files");
  if (isSparse(settings) || (isIntact && !areAlike(top, worktree.path))) return null;
  const fits =
    isIntact && sameAttributes && conditionsOf(repo, settings, replacements) === seal.conditions;

  const taken = await changeSpareState(repo, (state) => {
    const spare = state.spares.find((it) => it.folder === folder && it.seal);
    if (!spare) return false;
    if (state.needed_at !== null) state.needed_at = now();
    Object.assign(spare, { seal: null, holder: fits ? thisProcess() : null, since: now() });
    return fits;
  });
  if (!taken) return null;
  if (!moveIn(folder, worktree)) {
    await changeSpareState(repo, (state) => abandon(state, (it) => it.folder === folder));
    return null;
  }
  await deleteSpare(repo, folder);
  return { exact };
}

/** Git rewrites only the files that differ between two commits, whatever their new attributes. */
async function haveSameAttributes(repo: Repository, from: string, to: string): Promise<boolean> {
  if (from === to) return true;
  const args = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to];
  // The spare's commit may have been pruned.
  const changed = await repo.git.fields(args).catch(() => null);
  return changed?.every((path) => !/(^|\/)\.gitattributes$/i.test(path)) ?? false;
}

/** Two new folders differ if they are on other disks, or were made under another umask or user. */
function areAlike(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => fs.statSync(path, { throwIfNoEntry: false }));
  return (["dev", "mode", "uid", "gid"] as const).every((field) => a?.[field] === b?.[field]);
}

/** The folder moves whole: renaming a file changes its times, and git would write it again. */
function moveIn(folder: string, { path, gitDir }: EmptyWorktree): boolean {
  const top = join(folder, "files");
  const link = fs.readFileSync(join(path, ".git"), "utf8");
  const index = join(gitDir, "index");
  // The index goes first: after a crash, only it tells the spare's files from the user's.
  try {
    fs.renameSync(join(folder, "index"), index);
  } catch {
    // The git folder is on another disk.
    fs.copyFileSync(join(folder, "index"), index);
  }
  shieldRecord(gitDir);
  try {
    fs.renameSync(join(path, ".git"), join(top, ".git"));
    fs.rmdirSync(path);
    fs.renameSync(top, path);
    return true;
  } catch {
    fs.rmSync(index);
    fs.rmSync(join(top, ".git"), { force: true });
    fs.mkdirSync(path, { recursive: true });
    writeGitLink(path, link);
    return false;
  } finally {
    releaseRecord(gitDir);
  }
}
