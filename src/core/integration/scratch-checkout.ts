import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { checkOut } from "../checkout";
import { hideRoot, readConfig, worktreeRoot } from "../config";
import type { Repository } from "../repository";
import { releaseScratchCheckout } from "../setup";
import type { Controls } from "../shared";
import { deleteTree, exists, isInside, listIfPresent, readTextIfPresent } from "../system";
import { registerScratch, unregisterScratch } from "./scratch-record";

/** Our note of a scratch checkout, which says where it is. It is made first and deleted last. */
export function scratchNote(repo: Repository, id: string): string {
  return join(repo.store.folder, `integrate-${id}`);
}

export function listScratchCheckouts(repo: Repository): string[] {
  return listIfPresent(repo.store.folder).flatMap(
    (name) => /^integrate-(\w+)$/.exec(name)?.[1] ?? [],
  );
}

/**
 * Checks out the commit with a detached HEAD, and returns the folder. It lies `beside` a worktree,
 * so that a path such as `../lib` leads to the same place from both.
 */
export async function createScratchCheckout(
  repo: Repository,
  { id, commit, target, beside }: { id: string; commit: string; target: string; beside?: string },
  controls: Controls,
): Promise<string> {
  const root = worktreeRoot(repo, readConfig(repo));
  const path = join(parentFor(repo, root, beside), `.wtask-integrate-${id}`);
  const note = scratchNote(repo, id);
  fs.mkdirSync(note, { recursive: true });
  fs.writeFileSync(join(note, "gitdir"), `${join(path, ".git")}\n`);

  hideRoot(repo, root);
  fs.mkdirSync(root, { recursive: true });
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  const gitDir = await registerScratch(repo, { path, commit, target });
  await checkOut(repo, { path, gitDir, commit, sparse: false }, controls);
  return path;
}

/** In the main checkout, only the root is hidden from git. */
function parentFor({ mainPath }: Repository, root: string, beside: string | undefined): string {
  if (beside === undefined || (mainPath && isInside(mainPath, beside))) return root;
  try {
    fs.accessSync(dirname(beside), fs.constants.W_OK);
    return dirname(beside);
  } catch {
    return root;
  }
}

/** Marks that setup has started, so that teardown is due even after a crash. */
export function markSetUp(repo: Repository, id: string): void {
  fs.writeFileSync(join(scratchNote(repo, id), SET_UP), "");
}

const SET_UP = "wtask-set-up";

/** Deletes whatever exists of it. */
export async function deleteScratchCheckout(
  repo: Repository,
  id: string,
  controls: Controls = {},
): Promise<void> {
  const note = scratchNote(repo, id);
  const link = readTextIfPresent(join(note, "gitdir"));
  if (link?.endsWith(`integrate-${id}${sep}.git\n`)) {
    const path = dirname(link);
    if (exists(join(note, SET_UP))) await releaseScratchCheckout(repo, path, controls);
    await unregisterScratch(repo, path);
    await deleteTree(path);
  }
  await deleteTree(note);
}
