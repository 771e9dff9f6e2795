import { constants, setPriority } from "node:os";
import { expireDeletedBranches } from "../branches";
import { keepSpare, refreshFreshIndexes } from "../checkout";
import { keepPackages } from "../packages";
import { trashChore } from "../removal";
import { spawnCli, type Chore, type Repository } from "../repository";
import { releaseForsakenResources } from "../run";
import { toWtaskError } from "../shared";

/** The quick ones first. */
const CHORES: Chore[] = [
  expireDeletedBranches,
  releaseForsakenResources,
  refreshFreshIndexes,
  trashChore,
  keepSpare,
  keepPackages,
];

/** Starts `wtask chores` at low priority, if anything is due, and does not wait for it. */
export function startDueChores(repo: Repository): void {
  if (!repo.host.cliScript || !CHORES.some((chore) => isDue(repo, chore))) return;
  spawnCli(repo, ["chores"], "ignore")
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
