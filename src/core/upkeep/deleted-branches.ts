import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Chore } from "../chores";
import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import { ensureFolder, listIfPresent, readTextIfPresent, writeAtomically } from "../shared/files";
import { parseStored } from "../shared/json";
import { now, SECONDS_PER_DAY } from "../shared/time";

const deletedBranchSchema = z.object({
  /** The key of the removed worktree whose branch it was. */
  key: z.string(),
  branch: z.string(),
  commit: z.string(),
  /** Its section of git's configuration, such as its upstream. */
  settings: z.array(z.tuple([z.string(), z.string()])),
  at: z.number(),
});

export type DeletedBranch = z.infer<typeof deletedBranchSchema>;

/** Keeps what undoing a deletion needs. Call it under the repository's lock, before deleting. */
export async function rememberDeleted(repo: Repository, deleted: DeletedBranch): Promise<void> {
  ensureFolder(folderOf(repo));
  writeAtomically(fileOf(repo, deleted), JSON.stringify(deleted));
  await repo.git.run(["update-ref", pinOf(deleted), deleted.commit]);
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
  await repo.git.run(["update-ref", "-d", pinOf(deleted)]);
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

function folderOf(repo: Repository): string {
  return join(repo.store.folder, "deleted-branches");
}

function fileOf(repo: Repository, { key, commit }: DeletedBranch): string {
  return join(folderOf(repo), `${key}-${commit}.json`);
}

function pinOf({ key, commit }: DeletedBranch): string {
  return `refs/wtask/deleted-branches/${key}-${commit}`;
}
