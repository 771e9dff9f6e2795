import { diffChanges } from "../git/diff-changes";
import { forkPoint } from "../git/fork-point";
import { readStatus, type StatusEntry } from "../git/status";
import { trialMerge } from "../git/trial-merge";
import type { Repository } from "../repository";
import { refused } from "../shared/errors";
import { t } from "../shared/text";
import type { Worktree } from "../worktrees/worktree";
import { fileList } from "./file-list";
import { withScratchStore } from "./scratch-store";
import { commitOffer } from "./uncommitted";

/** Refuses an update that git could not make around the work that stays uncommitted. */
export async function requireRoomForUpdate(
  repo: Repository,
  worktree: Worktree,
  { tip, rebase = false }: { tip: string; rebase?: boolean },
): Promise<void> {
  const git = repo.git.inCheckout(worktree.path);
  const edits = (await readStatus(git)).filter(
    (entry) => entry.kind === "changed" && (!entry.submodule || isStaged(entry)),
  );
  if (edits.length === 0) return;
  const head = await git.text(["rev-parse", "HEAD"]);
  const obstacles = rebase ? edits : await inTheWayOfMerge(repo, edits, head, tip);
  if (obstacles.length === 0) return;
  const files = obstacles.map(({ path }) => path);
  throw refused(
    "uncommitted_work",
    t(
      '"{0}" cannot be updated while these changes are uncommitted:\n{1}',
      worktree.name,
      fileList(files),
    ),
    {
      hint: "Commit them, or add --commit MESSAGE in place of --leave-uncommitted",
      details: commitOffer(repo, worktree, files),
    },
  );
}

/** A merge needs the files that it writes, and a merge commit also the whole index. */
async function inTheWayOfMerge(
  repo: Repository,
  edits: readonly StatusEntry[],
  head: string,
  tip: string,
): Promise<StatusEntry[]> {
  const commits = (await forkPoint(repo.git, head, [tip])) !== head;
  const written = await withScratchStore(repo, async ({ git }) => {
    const { tree, conflicts } = await trialMerge(git, head, tip);
    return new Set([...conflicts, ...(await diffChanges(git, head, tree)).map(({ path }) => path)]);
  });
  return edits.filter(
    (entry) =>
      (commits && isStaged(entry)) ||
      written.has(entry.path) ||
      written.has(entry.renamedFrom ?? ""),
  );
}

/** A file added with `add -N` is in the index too. */
function isStaged({ states }: StatusEntry): boolean {
  return !states.startsWith(".") || /[AR]$/.test(states);
}
