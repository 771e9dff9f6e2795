import { readConfig } from "../config";
import { get, recordByKey } from "../model";
import { restore, type RestoredWorktree } from "../removal";
import type { Repository } from "../repository";
import { findPackageFolders, findSetupInstalls } from "../setup";
import type { Controls } from "../shared";
import { followPackages } from "./follow-packages";

const PACKAGE_FOLDER = /(^|\/)(node_modules|\.?venv|vendor)(\/|$)/;

/** `installed` says whether its packages were installed again. */
export type Restored = RestoredWorktree & { installed: boolean };

/** Brings a worktree back, and installs the packages that the trash did not keep or that no longer fit. */
export async function restoreAndFollow(
  repo: Repository,
  name: string,
  options: { as?: string } = {},
  controls: Controls = {},
): Promise<Restored> {
  const before = repo.store.ledgerFile.read().ledger.worktrees;
  const worktree = await restore(repo, name, options);
  const wasSetUp = before.find(({ key }) => key === worktree.key)?.setup?.state === "done";
  if (worktree.health !== "ok") return { ...worktree, installed: false };
  const { path, shed } = worktree;
  const commands = readConfig(repo).setup;
  const installs = findSetupInstalls(path, commands);
  // A folder that was missing at the removal is checked out anew, and has shed nothing.
  const areGone =
    shed.some((folder) => PACKAGE_FOLDER.test(folder)) ||
    (worktree.setup?.state === "pending" &&
      installs.length > 0 &&
      (
        await findPackageFolders(
          repo,
          path,
          installs.flatMap(({ locks }) => locks),
        )
      ).length === 0);
  const installed = await followPackages(repo, path, controls, { areGone });
  // Any other command may have made something that is gone too.
  const isAllOfSetup = commands.every((it) => installs.some(({ alone }) => alone === it));
  if (installed && areGone && wasSetUp && isAllOfSetup) {
    await repo.store.transact(({ ledger }) => {
      recordByKey(ledger, worktree.key ?? "").setup = { state: "done", step: null };
    });
  }
  if (!installed && !areGone) return { ...worktree, installed };
  return { ...worktree, ...(await get(repo, path)), installed };
}
