import { constants, setPriority } from "node:os";
import { trashChore } from "../removal/trash/care";
import type { Repository } from "../repository/repository";
import { releaseForsakenResources } from "../run/resources";
import { toWtaskError } from "../shared/errors";
import { refreshFreshIndexes } from "../checkout/spare/fresh-index";
import { keepSpare } from "../checkout/spare/keep-spare";
import { spawnCli } from "../repository/spawn-cli";
import { expireDeletedBranches } from "../branches/deleted-branches";

/** Work that nobody waits for. Two processes may run the same chore at once. */
export interface Chore {
  name: string;
  /** Asked after every command that writes, so it must be cheap and start no process. */
  isDue(repo: Repository): boolean;
  run(repo: Repository): Promise<void>;
}

/** The quick ones first. */
const CHORES: Chore[] = [
  expireDeletedBranches,
  releaseForsakenResources,
  refreshFreshIndexes,
  trashChore,
  keepSpare,
];

/** Starts `wtask chores` at low priority, if anything is due, and does not wait for it. */
export function startDueChores(repo: Repository): void {
  const { cliScript } = repo.host;
  if (!cliScript || !CHORES.some((chore) => isDue(repo, chore))) return;
  spawnCli(repo, cliScript, ["chores"], "ignore")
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
