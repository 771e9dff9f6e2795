import type { WorktreeRecord } from "../store";

export type StandsOn = WorktreeRecord["stands_on"][number];

/** The entry for a worktree that takes this commit of the parent. */
export function standOn(
  { key, name, landings }: Pick<WorktreeRecord, "key" | "name" | "landings">,
  commit: string,
): StandsOn {
  return { key, name, commit, landed_before: landings.at(-1)?.to ?? null, detached: null };
}
