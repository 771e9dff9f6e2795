import { rmSync } from "node:fs";
import { join, posix } from "node:path";
import { retryingRaces } from "../git";
import type { Repository } from "../repository";
import { exists } from "../system";

/** Sets the folders of a registered, still empty worktree. With none, it is a full checkout. */
export async function setCone(
  repo: Repository,
  { path, gitDir }: { path: string; gitDir: string },
  cone: readonly string[],
): Promise<void> {
  const git = repo.git.inCheckout(path);
  if (cone.length > 0) {
    const args = ["sparse-checkout", "set", "--cone", "--skip-checks", "--", ...cone];
    // The first use changes the shared configuration.
    await repo.store.locked(() => retryingRaces(() => git.run(args)));
    return;
  }
  // Git hands down the patterns of a sparse main checkout.
  const inherited = join(gitDir, "info", "sparse-checkout");
  if (!exists(inherited)) return;
  rmSync(inherited);
  if (exists(join(gitDir, "config.worktree"))) {
    await git.run(["config", "--worktree", "core.sparseCheckout", "false"]);
  }
}

/** Git's rule: all in the chosen folders, and the files directly in the folders above them. */
export function isInCone(cone: readonly string[], file: string): boolean {
  const parent = posix.dirname(file);
  return (
    cone.length === 0 ||
    parent === "." ||
    cone.some((folder) => file.startsWith(`${folder}/`) || folder.startsWith(`${parent}/`))
  );
}

/** Every folder of a commit, at any depth. */
export function listFolders(repo: Repository, commit: string): Promise<string[]> {
  return repo.git.fields([
    "ls-tree",
    "-r",
    "-d",
    "-z",
    "--name-only",
    "--full-tree",
    "--end-of-options",
    commit,
  ]);
}

/** The folders of a sparse checkout; none for a full one. */
export async function readCone(
  repo: Repository,
  { path, gitDir }: { path: string; gitDir: string },
): Promise<string[]> {
  if (!exists(join(gitDir, "info", "sparse-checkout"))) return [];
  return repo.git
    .inCheckout(path)
    .lines(["-c", "core.quotePath=false", "sparse-checkout", "list"], { expect: [0, 128] });
}
