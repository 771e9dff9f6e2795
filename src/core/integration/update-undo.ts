import { diffChanges, requireHead, resolveCommit } from "../git";
import { readMoves } from "../merged";
import { locateUsable, requireLinked, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { refused, t } from "../shared";
import type { WorktreeRecord } from "../store";
import { uniqueKey } from "../system";
import { fileList } from "./file-list";
import { requireNothingHidden } from "./hidden-content";
import { moveBranch, moveFiles, obstaclesTo, pathsOf } from "./move-files";
import { requireNothingPaused } from "./uncommitted";
import type { UpdateResult } from "./update-all";
import type { UpdateIntent } from "./update-intent";
import { beginUpdate, endUpdates } from "./update-operation";
import { attempt } from "./update-steps";

/** Takes a worktree back to where it was before its latest update. Uncommitted work stays. */
export async function undoUpdate(repo: Repository, wanted: string): Promise<UpdateResult> {
  const facts = requireLinked(await locateUsable(repo, wanted));
  const { name, path, branch } = facts;
  const status = await requireNothingPaused(repo, facts);
  const head = requireHead(facts);
  const { from: before, target, stands_on } = await requireUndoable(repo, facts);
  const git = repo.git.inCheckout(path);
  const changes = await diffChanges(git, head, before);
  const files = obstaclesTo(changes, path, status);
  if (files.length > 0) {
    throw refused(
      "files_in_the_way",
      t(
        "Undoing the update would overwrite these files in {0}. Move them first:\n{1}",
        path,
        fileList(files),
      ),
      { details: { files, path } },
    );
  }
  await requireNothingHidden(git, () => pathsOf(changes));

  const run = uniqueKey();
  const intent: UpdateIntent = {
    run,
    branch,
    from: head,
    tip: before,
    tree: before,
    how: "undo",
    target,
    stands_on,
  };
  const key = await beginUpdate(repo, { path, intent });
  const { end, error } = await attempt(repo, key, { path, intent }, async () => {
    await moveFiles(git, { from: head, to: before });
    await moveBranch(git, { branch, from: head, to: before, reason: "reset: undo the update" });
    return { end: { key, intent, outcome: "updated", commit: before }, files: [], error: null };
  });
  await endUpdates(repo, end ? [end] : []);
  if (error) throw error;
  return { name, path, target, source: null, outcome: "undone", files: [], reason: null };
}

/** The worktrees that the latest command has updated. */
export function lastUpdated(repo: Repository): string[] {
  const updated = repo.store
    .ledger()
    .worktrees.flatMap(({ key, status, last_update }) =>
      last_update && status !== "removed" ? { key, ...last_update } : [],
    );
  const latest = updated.toSorted((a, b) => a.at - b.at).at(-1);
  return updated.filter(({ run }) => run === latest?.run).map(({ key }) => key);
}

async function requireUndoable(
  repo: Repository,
  { name, head, branch, record: { last_update: last } }: WorktreeFacts,
): Promise<NonNullable<WorktreeRecord["last_update"]>> {
  if (!last || last.from === head || !(await resolveCommit(repo.git, last.from))) {
    throw refused("nothing_to_undo", t('"{0}" has no update to undo.', name));
  }
  if (last.to === head && (branch === null) === (last.branch === null)) return last;
  // After conflicts or a crash, only the reflog tells which commit the update ended in.
  const [latest, earlier] = last.to === null ? await readMoves(repo.git, branch) : [];
  if (
    earlier?.commit === last.from &&
    /^(merge|commit \(merge\)|rebase)/.test(latest?.action ?? "")
  )
    return last;
  throw refused(
    "nothing_to_undo",
    t('"{0}" has changed since its update, and undoing that would drop the later commits.', name),
  );
}
