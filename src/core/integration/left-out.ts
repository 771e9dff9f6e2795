import { forkPoint, readStatus, type StatusEntry } from "../git";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { refused, t } from "../shared";
import { fileList } from "./file-list";
import { commitOffer } from "./uncommitted";
import { filesWrittenBy, type UpdatePlan } from "./update-writes";

/** Refuses an update that git could not make around the work that stays uncommitted. */
export async function requireRoomForUpdate(
  repo: Repository,
  worktree: Worktree,
  plan: UpdatePlan,
): Promise<void> {
  const git = repo.git.inCheckout(worktree.path);
  const edits = (await readStatus(git)).filter(
    (entry) => entry.kind === "changed" && (!entry.submodule || isStaged(entry)),
  );
  if (edits.length === 0) return;
  const obstacles = plan.rebase ? edits : await inTheWayOfMerge(repo, edits, plan);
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
  plan: UpdatePlan,
): Promise<StatusEntry[]> {
  const commits = (await forkPoint(repo.git, plan.head, [plan.tip])) !== plan.head;
  const written = await filesWrittenBy(repo, plan);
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
