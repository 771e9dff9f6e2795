import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { readConfig } from "../config/read-config";
import { deleteTree } from "../removal/disk/tree";
import type { Repository } from "../repository";
import { shareCryptKeys } from "../setup/git-settings";
import { releaseScratchCheckout } from "../setup/scratch";
import type { Controls } from "../shared/controls";
import { exists, listIfPresent, readTextIfPresent } from "../shared/files";
import { checkOut } from "../worktrees/checkout";
import { hideRoot, worktreeRoot } from "../worktrees/place";

// A scratch checkout is laid out as a linked worktree (gitrepository-layout(5)), so it has the
// user's settings, hooks and objects. Its git folder is among our files instead of git's, so no
// tool lists it and there is nothing to unregister. That folder is made first and deleted last.

export function scratchGitDir(repo: Repository, id: string): string {
  return join(repo.store.folder, `integrate-${id}`);
}

export function listScratchCheckouts(repo: Repository): string[] {
  return listIfPresent(repo.store.folder).flatMap(
    (name) => /^integrate-(\w+)$/.exec(name)?.[1] ?? [],
  );
}

/** Checks out the commit with a detached HEAD, and returns the folder. */
export async function createScratchCheckout(
  repo: Repository,
  { id, commit }: { id: string; commit: string; target?: string },
  controls: Controls,
): Promise<string> {
  const root = worktreeRoot(repo, readConfig(repo));
  const path = join(root, ".wtask", `integrate-${id}`);
  const gitDir = scratchGitDir(repo, id);
  fs.mkdirSync(gitDir, { recursive: true });
  fs.writeFileSync(join(gitDir, "gitdir"), `${join(path, ".git")}\n`);
  fs.writeFileSync(join(gitDir, "commondir"), "../..\n");
  fs.writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);

  hideRoot(repo, root);
  fs.mkdirSync(root, { recursive: true });
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  fs.writeFileSync(join(path, ".git"), `gitdir: ${gitDir}\n`);
  if (exists(join(repo.commonDir, "reftable"))) {
    fs.mkdirSync(join(gitDir, "reftable"));
    await repo.git.inCheckout(path).run(["update-ref", "--no-deref", "HEAD", commit]);
  }
  shareCryptKeys(repo, gitDir);
  await checkOut(repo, { path, gitDir, commit, sparse: false }, controls);
  return path;
}

/** Marks that setup has started, so that teardown is due even after a crash. */
export function markSetUp(repo: Repository, id: string): void {
  fs.writeFileSync(join(scratchGitDir(repo, id), SET_UP), "");
}

const SET_UP = "wtask-set-up";

/** Deletes whatever exists of it. */
export async function deleteScratchCheckout(
  repo: Repository,
  id: string,
  controls: Controls = {},
): Promise<void> {
  const gitDir = scratchGitDir(repo, id);
  const link = readTextIfPresent(join(gitDir, "gitdir"));
  if (link?.endsWith(`integrate-${id}${sep}.git\n`)) {
    const path = dirname(link);
    if (exists(join(gitDir, SET_UP))) await releaseScratchCheckout(repo, path, controls);
    await deleteTree(path);
  }
  await deleteTree(gitDir);
}
