import { spawn } from "node:child_process";
import { constants, setPriority, tmpdir } from "node:os";
import type { Repository } from "./repository";
import { userEnvironment } from "./shared/environment";
import { toWtaskError } from "./shared/errors";
import { refreshFreshIndexes } from "./spare/fresh-index";
import { keepSpare } from "./spare/keep-spare";

/** Work that nobody waits for. Two processes may run the same chore at once. */
export interface Chore {
  name: string;
  /** Asked after every command that writes, so it must be cheap and start no process. */
  isDue(repo: Repository): boolean;
  run(repo: Repository): Promise<void>;
}

/** The quick ones first. */
const CHORES: Chore[] = [refreshFreshIndexes, keepSpare];

/** Starts `wtask chores` at low priority, if anything is due, and does not wait for it. */
export function startDueChores(repo: Repository): void {
  const { cliScript, gitPath } = repo.host;
  if (!cliScript || !CHORES.some((chore) => isDue(repo, chore))) return;
  const env = { ...userEnvironment(), ELECTRON_RUN_AS_NODE: "1", WTASK_GIT: gitPath };
  const args = [cliScript, "-C", repo.mainPath ?? repo.commonDir, "chores"];
  // Started from a worktree, the process would itself count as working inside it.
  spawn(process.execPath, args, {
    cwd: tmpdir(),
    env,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  })
    .on("error", (error) => repo.warn(error.message))
    .unref();
}

export async function runDueChores(repo: Repository): Promise<void> {
  setPriority(constants.priority.PRIORITY_LOW);
  for (const chore of CHORES) {
    if (!isDue(repo, chore)) continue;
    await chore.run(repo).catch((error: unknown) => {
      repo.store.log("chore.failed", { chore: chore.name, error: toWtaskError(error).message });
    });
  }
}

function isDue(repo: Repository, chore: Chore): boolean {
  try {
    return chore.isDue(repo);
  } catch {
    // A ledger or configuration that cannot be read is reported by the command that needs it.
    return false;
  }
}
