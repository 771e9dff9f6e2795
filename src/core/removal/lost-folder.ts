import { folderOf, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";
import { finding, type Verdict } from "./verdict/finding";

/** A worktree as a removal sees it. */
export function asRemovable(
  repo: Repository,
  all: readonly WorktreeFacts[],
  facts: WorktreeFacts,
): WorktreeFacts {
  return hasLostFolder(repo, all, facts) ? { ...facts, health: "missing" } : facts;
}

/** Its folder is missing, or is empty or another's. Removing it leaves alone whatever is there. */
export function hasLostFolder(
  repo: Repository,
  all: readonly WorktreeFacts[],
  facts: WorktreeFacts,
): boolean {
  if (facts.main || facts.health !== "broken") return !facts.main && facts.health === "missing";
  try {
    return folderOf(repo, all, facts) === null;
  } catch {
    // A folder that cannot be read may well be its own.
    return false;
  }
}

/** A missing folder may only have moved, and would lose its link to git. */
export function judgeLostFolder(
  repo: Repository,
  all: readonly WorktreeFacts[],
  facts: WorktreeFacts,
): Omit<Verdict, "integrated"> {
  const nothing = { blocks: [], at_risk: [], noted: [] };
  const { health, gitDir, path } = facts;
  if (health !== "missing") return nothing;
  const moved = folderOf(repo, all, facts);
  if (moved) {
    const message = t("It was moved to {0}. Repair it instead.", moved);
    return { ...nothing, blocks: [finding("check_failed", message)] };
  }
  if (!gitDir) {
    return {
      ...nothing,
      noted: [finding("folder_missing", t("Its folder is missing: {0}", path))],
    };
  }
  const message = t(
    "Its files are no longer at {0}. If it was moved, repair it instead: removing it cuts that folder off from git.",
    path,
  );
  return { ...nothing, at_risk: [finding("folder_missing", message)] };
}
