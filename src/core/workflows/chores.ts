import { constants, setPriority } from "node:os";
import { expireDeletedBranches } from "../branches/deleted-branches";
import { refreshFreshIndexes } from "../checkout/spare/fresh-index";
import { keepSpare } from "../checkout/spare/keep-spare";
import { trashChore } from "../removal/trash/care";
import type { Chore } from "../repository/chore";
import { spawnCli } from "../repository/own-command";
import type { Repository } from "../repository/repository";
import { releaseForsakenResources } from "../run/resources";
import { toWtaskError } from "../shared/errors";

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
