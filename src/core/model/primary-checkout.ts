import { join } from "node:path";
import { TEAM_FILE } from "../config";
import { listGitWorktrees, type GitWorktree } from "../git";
import type { Primary, Repository } from "../repository";
import { canonical, exists, samePath } from "../system";
import { defaultBranch, readTargetRefs } from "./target";

/**
 * In a bare repository the default branch's worktree is the main checkout in all but name.
 * Worktrees come, go and move, so this is called again whenever git has listed them.
 */
export async function followPrimary(
  repo: Repository,
  listed?: readonly GitWorktree[],
): Promise<void> {
  if (repo.mainPath) return;
  const [all, usual] = await Promise.all([
    listed ?? listGitWorktrees(repo.git),
    defaultBranch(repo),
  ]);
  const present = all.slice(1).filter(({ path }) => exists(join(path, ".git")));
  // Like a main checkout, it keeps its part while another branch is checked out there.
  const last = repo.primary.checkout?.path ?? repo.store.ledgerFile.read().ledger.main_checkout;
  const found =
    present.find(({ branch }) => usual !== null && branch === usual) ??
    present.find(({ path }) => last !== null && samePath(canonical(path), last));
  if (!found) {
    repo.primary = { checkout: null, committed: await readCommitted(repo, usual) };
    return;
  }
  const path = canonical(found.path);
  // Naming the folder lets git read it even where `core.bare` reaches the worktrees.
  const git = repo.git.inCheckout(path).withEnv({ GIT_WORK_TREE: path });
  repo.primary = { checkout: { path, git } };
  repo.store.mainCheckout = path;
}

async function readCommitted(
  repo: Repository,
  branch: string | null,
): Promise<Primary["committed"]> {
  const tip = (await readTargetRefs(repo, [branch])).get(branch ?? "")?.[0];
  if (!branch || !tip) return undefined;
  const input = `${tip.commit}:${TEAM_FILE}\n`;
  const answer = await repo.git.text(["cat-file", "--batch"], { input });
  const text = /^\w+ blob \d+\n\ufeff?(.*)$/s.exec(answer)?.[1];
  return text === undefined ? undefined : { file: `${branch}:${TEAM_FILE}`, text };
}
