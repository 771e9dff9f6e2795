import { diffChanges, touchedFiles, trialMerge, trialPick, withScratchStore } from "../git";
import { changesOf, readGraph } from "../merged";
import type { Repository } from "../repository";

export interface UpdatePlan {
  head: string;
  /** The target's commit. */
  tip: string;
  /** Where the target's change starts, if that is not git's fork point. */
  start: string | null;
  rebase: boolean;
}

/** The files that git writes or deletes during an update. */
export async function filesWrittenBy(
  repo: Repository,
  { head, tip, start, rebase }: UpdatePlan,
): Promise<Set<string>> {
  if (rebase) {
    // It checks the target out, and then makes each commit again.
    const commits = changesOf(await readGraph(repo.git, head, [tip]));
    return new Set((await touchedFiles(repo.git, [{ from: head, to: tip }, ...commits])).flat());
  }
  return withScratchStore(repo, async ({ git }) => {
    const { tree, conflicts } = await (start
      ? trialPick(git, { base: start, ours: head, theirs: tip })
      : trialMerge(git, head, tip));
    return new Set([...conflicts, ...(await diffChanges(git, head, tree)).map(({ path }) => path)]);
  });
}
