import { contains, resolveCommit } from "../git";
import { checkIntegrated, keptHead, rankCopies, type Tip } from "../merged";
import { findTask, surveyWorktrees, targetFinder, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";
import type { Ledger, TaskRecord, WorktreeRecord } from "../store";

/** What a completed blocker has committed. */
export interface BlockerWork {
  task: TaskRecord;
  record: WorktreeRecord;
  tip: Tip;
  /** The copy of its target that has this work, such as `origin/main`. Null while it is unlanded. */
  landedIn: string | null;
}

/**
 * The work of those of these tasks that are completed, upper ones first. A blocker that lacks its
 * own blockers' work passes that on. Only work that is meant for `target` counts: any other would
 * bring its whole branch along.
 */
export async function blockerWork(
  repo: Repository,
  blockedBy: readonly number[],
  target: string | null,
): Promise<BlockerWork[]> {
  const ledger = repo.store.ledger();
  const all = await surveyWorktrees(repo, ledger);
  const targetOf = await targetFinder(repo, all);
  const [found, seen]: [BlockerWork[], Set<number>] = [[], new Set()];
  const visit = async (id: number): Promise<void> => {
    const task = findTask(ledger, id);
    if (task.status !== "completed" || seen.has(id)) return;
    seen.add(id);
    const facts = worktreeWith(all, task);
    const work =
      facts && (await workOf(repo, task, facts, { own: targetOf(facts), wanted: target }));
    if (work) found.push(work);
    const taken = work?.record.stands_on.map(({ key }) => key) ?? [];
    for (const below of task.blocked_by)
      if (!taken.includes(worktreeWith(all, findTask(ledger, below))?.record.key ?? ""))
        await visit(below);
  };
  for (const id of blockedBy) await visit(id);
  const isBelow = ({ record }: BlockerWork): boolean =>
    found.some((it) => it.record.stands_on.some(({ key }) => key === record.key));
  return [...found.filter((it) => !isBelow(it)), ...found.filter(isBelow)];
}

export function hasCompleted(ledger: Ledger, ids: readonly number[]): boolean {
  return ids.some((id) => findTask(ledger, id).status === "completed");
}

/** The task's last worktree, or the one that its branch has been given since. */
function worktreeWith(all: readonly WorktreeFacts[], task: TaskRecord): WorktreeFacts | undefined {
  // A worktree that went to another task holds that one's work.
  const own = all.filter(({ record }) => (record.task_id ?? task.id) === task.id);
  const last = own.find(({ record }) => record.key === task.last_worktree_key);
  if (last?.record.status !== "removed" || last.branch === null) return last;
  const continues = ({ record, branch }: WorktreeFacts): boolean =>
    record.status !== "removed" && branch === last.branch && record.base?.ref === branch;
  return own.find(continues) ?? last;
}

async function workOf(
  repo: Repository,
  task: TaskRecord,
  facts: WorktreeFacts,
  target: { own: string | null; wanted: string | null },
): Promise<BlockerWork | null> {
  const { record, branch } = facts;
  const kept = await keptHead(repo, facts);
  const head = kept ?? (facts.head && (await resolveCommit(repo.git, facts.head)));
  const tip = head ? { ...record, head, branch, target: target.own } : null;
  const merged = tip && (await checkIntegrated(repo, tip));
  if (merged?.state === "new") return null;
  if (!tip || (!kept && !merged?.into)) {
    if (!task.integration)
      repo.warn(t("The work of task #{0} is no longer on its branch, so it is left out.", task.id));
    return null;
  }
  if (target.own !== target.wanted) {
    repo.warn(
      t("The work of task #{0} is meant for {1}, so it is left out.", task.id, target.own ?? "?"),
    );
    return null;
  }
  return { task, record, tip, landedIn: merged?.into ?? null };
}

/** Whether this commit has the blocker's work, as it is or squashed. */
export async function hasWorkOf(
  repo: Repository,
  commit: string,
  { tip }: BlockerWork,
): Promise<boolean> {
  if (await contains(repo.git, commit, tip.head)) return true;
  const [found] = await rankCopies(repo, tip, [commit]);
  return !!found && (found.how !== null || found.lacking.length === 0);
}
