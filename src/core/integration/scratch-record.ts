import * as fs from "node:fs";
import { basename, join } from "node:path";
import {
  addWorktree,
  hideRecord,
  listRegistrations,
  readGitSettings,
  shareCryptKeys,
} from "../git";
import type { Repository } from "../repository";
import { exists, slashed } from "../system";
import { homeOfTarget } from "./commit-settings";

// A scratch checkout is a worktree to git, so `git gc` keeps its commits. No ref holds them, so
// no push can publish them. `listGitWorktrees` leaves it out of our own lists.

/** Registers an empty checkout with a detached HEAD, and returns git's record of it. */
export async function registerScratch(
  repo: Repository,
  { path, commit, target }: { path: string; commit: string; target: string },
): Promise<string> {
  const [settings, home] = await Promise.all([readGitSettings(repo), homeOfTarget(repo, target)]);
  const gitDir = await repo.store.locked(() =>
    addWorktree(repo, {
      drafts: repo.store.folder,
      path,
      head: { commit },
      settings: settings.values,
      furnish: (record) => {
        fs.writeFileSync(join(record, "locked"), "wtask is merging in it");
        fs.rmSync(join(record, "info", "sparse-checkout"), { force: true });
        fs.writeFileSync(join(record, "config.worktree"), settingsLike(home.gitDir));
      },
    }),
  );
  shareCryptKeys(repo, gitDir);
  return gitDir;
}

/** The own settings of another checkout, but with every file. Git reads no `core.worktree` from an include. */
function settingsLike(gitDir: string): string {
  const file = join(gitDir, "config.worktree");
  if (!exists(file)) return "";
  const path = slashed(file).replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  return `[include]\npath = "${path}"\n[core]\nbare = false\nsparseCheckout = false\n`;
}

/** Git names a record after its folder, and that name is unique. It replaces a leading dot. */
export async function unregisterScratch(repo: Repository, path: string): Promise<void> {
  const found = listRegistrations(repo.commonDir).find(({ gitDir }) =>
    gitDir.endsWith(basename(path).replace(/^\./, "")),
  );
  if (!found) return;
  await repo.store.locked(async () => {
    hideRecord(found.gitDir);
    await fs.promises.rm(found.gitDir, { recursive: true, force: true, maxRetries: 3 });
  });
}
