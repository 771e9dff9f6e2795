import { join } from "node:path";
import { readConfig, worktreeRoot } from "../../config";
import type { Leftover } from "../../model";
import type { Repository } from "../../repository";
import { t } from "../../shared";
import { exists, listIfPresent, readTextIfPresent } from "../../system";
import { deleteSpare, isAbandoned, readSpareState } from "./state";

/** Spares that nobody can take: half made, unfit, or forgotten when the repository moved. */
export function findSpareLeftovers(repo: Repository): Leftover[] {
  const hidden = join(worktreeRoot(repo, readConfig(repo)), ".wtask");
  // Listed before the state is read, because a spare is recorded before its folder is made.
  const folders = listIfPresent(hidden)
    .filter((name) => /^spare-[0-9a-f]{12}$/.test(name))
    .map((name) => join(hidden, name));
  const { spares } = readSpareState(repo);
  const isForgotten = (folder: string): boolean => {
    const owner = readTextIfPresent(join(folder, "owner"));
    if (!owner || spares.some((spare) => spare.folder === folder)) return false;
    return owner === repo.commonDir || !exists(owner);
  };
  return [...spares.filter(isAbandoned).map((it) => it.folder), ...folders.filter(isForgotten)].map(
    (path) => ({
      message: t("A checkout that was prepared ahead can no longer be used: {0}", path),
      path,
      fix: () => deleteSpare(repo, path),
    }),
  );
}
