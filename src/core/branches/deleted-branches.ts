import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { readConfig } from "../config";
import { deletePin, pinOf, readPin } from "../git";
import type { Chore, Repository } from "../repository";
import { now, parseStored, SECONDS_PER_DAY } from "../shared";
import { ensureFolder, listIfPresent, readTextIfPresent, writeAtomically } from "../system";

const deletedBranchSchema = z.object({
  /** The key of the removed worktree whose branch it was. */
  key: z.string(),
  branch: z.string(),
  commit: z.string(),
  /** Its section of git's configuration, such as its upstream. */
  settings: z.array(z.tuple([z.string(), z.string()])),
  at: z.number(),
  /** Absent while its pin may still have the name that version 0.2.0 gave it. */
  pin_hidden: z.optional(z.boolean()),
});

export type DeletedBranch = z.infer<typeof deletedBranchSchema>;

/** Keeps what undoing a deletion needs. Call it under the repository's lock, before deleting. */
export async function rememberDeleted(repo: Repository, deleted: DeletedBranch): Promise<void> {
  ensureFolder(folderOf(repo));
  store(repo, deleted);
  await repo.git.run(["update-ref", pinFor(deleted), deleted.commit]);
}

/** The commit that it was deleted at, or what a rewrite of all history has made of that. */
export async function keptTip(repo: Repository, deleted: DeletedBranch): Promise<string> {
  return (await readPin(repo.git, pinFor(deleted))) ?? deleted.commit;
}

/** Call it under the repository's lock, after `hideExposedPins`. */
export function notePinsHidden(repo: Repository): void {
  for (const deleted of listDeleted(repo)) if (!deleted.pin_hidden) store(repo, deleted);
}

/** Oldest first. */
export function listDeleted(repo: Repository): DeletedBranch[] {
  return listIfPresent(folderOf(repo))
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => {
      const text = readTextIfPresent(join(folderOf(repo), name));
      // The commits of a damaged one stay pinned.
      return parseStored(deletedBranchSchema, text) ?? [];
    })
    .sort((a, b) => a.at - b.at);
}

export async function forgetDeleted(repo: Repository, deleted: DeletedBranch): Promise<void> {
  await deletePin(repo.git, pinFor(deleted));
  rmSync(fileOf(repo, deleted), { force: true });
}

export const expireDeletedBranches: Chore = {
  name: "expire-deleted-branches",
  isDue: (repo) => listExpired(repo).length > 0,
  run: (repo) =>
    repo.store.locked(async () => {
      for (const deleted of listExpired(repo)) await forgetDeleted(repo, deleted);
    }),
};

function listExpired(repo: Repository): DeletedBranch[] {
  const all = listDeleted(repo);
  if (all.length === 0) return [];
  const oldest = now() - readConfig(repo).trashDays * SECONDS_PER_DAY;
  return all.filter(({ at }) => at < oldest);
}

function store(repo: Repository, deleted: DeletedBranch): void {
  writeAtomically(fileOf(repo, deleted), JSON.stringify({ ...deleted, pin_hidden: true }));
}

function folderOf(repo: Repository): string {
  return join(repo.store.folder, "deleted-branches");
}

function fileOf(repo: Repository, { key, commit }: DeletedBranch): string {
  return join(folderOf(repo), `${key}-${commit}.json`);
}

function pinFor({ key, commit }: DeletedBranch): string {
  return pinOf("deleted-branches", `${key}-${commit}`);
}
