import { contains, resolveCommit } from "../git";
import { findLanded, isAtForeignBase } from "../merged";
import { standOn, targetTips, type StandsOn, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import type { Transaction, WorktreeRecord } from "../store";
import type { StartPoint } from "./start";

type Stack = Pick<WorktreeRecord, "stands_on" | "foundations">;

/** What a new worktree stands on. `earlier` had the branch that it continues. */
export async function stackOf(
  repo: Repository,
  all: readonly WorktreeFacts[],
  { start, target }: { start: StartPoint; target: string | null },
  earlier: WorktreeRecord | undefined,
): Promise<Stack> {
  if (start.existingBranch) {
    return { stands_on: earlier?.stands_on ?? [], foundations: earlier?.foundations ?? [] };
  }
  const { commit } = start.base;
  const parent = await parentAt(repo, all, start, target);
  const others = (start.standsOn ?? []).filter(({ key }) => key !== parent?.record.key);
  const stands_on = [...(parent ? [parent.entry] : []), ...others];
  // A parent that has landed by a squash still leaves its commits below the new work.
  return { stands_on, foundations: stands_on.length > 0 ? [commit] : [] };
}

/** The worktrees that stood on a branch go on standing on it in its next worktree. */
export function handOverChildren(tx: Transaction, from: WorktreeRecord, to: WorktreeRecord): void {
  for (const entry of tx.ledger.worktrees.flatMap(({ stands_on }) => stands_on)) {
    if (entry.key === from.key) Object.assign(entry, { key: to.key, name: to.name });
  }
}

/** The worktree whose commits the start point has and the target lacks. */
async function parentAt(
  repo: Repository,
  all: readonly WorktreeFacts[],
  { base, parentBranch }: StartPoint,
  target: string | null,
): Promise<{ record: WorktreeRecord; entry: StandsOn } | null> {
  if (target === null || parentBranch === target) return null;
  const ours = all.filter(({ main, record }) => !main && !record.foreign);
  const targetTip = async (): Promise<string | undefined> =>
    (await targetTips(repo, [target])).get(target)?.commit;
  const named = ours.filter((it) =>
    parentBranch === undefined ? it.head === base.commit : it.branch === parentBranch,
  );
  const live = named.filter(({ record }) => record.status !== "removed");
  const isUnnamed = parentBranch === undefined && ours.length > 0;
  const facts =
    live[0] ??
    named.at(-1) ??
    (isUnnamed ? await makerOf(repo, ours, base.commit, await targetTip()) : undefined);
  if (!facts?.head || facts.branch === target) return null;
  const head = await resolveCommit(repo.git, facts.head);
  // The name of a removed worktree's branch may have been used again.
  if (
    !head ||
    (facts.record.status === "removed" && !(await contains(repo.git, base.commit, head)))
  )
    return null;
  // With blockers merged in, the base has more than the parent's commit.
  const commit = (await contains(repo.git, base.commit, head)) ? head : base.commit;
  const tip = await targetTip();
  if (!tip || (await contains(repo.git, tip, commit))) return null;
  // It only passes on commits that are no worktree's, such as those of a release branch.
  const { record } = facts;
  if (record.stands_on.length === 0 && isAtForeignBase({ ...record, head: commit })) return null;
  return { record, entry: standOn(record, commit) };
}

/** The worktree that has the commit among its own unlanded ones, as for `wt/lower~1`. */
async function makerOf(
  repo: Repository,
  all: readonly WorktreeFacts[],
  commit: string,
  target: string | undefined,
): Promise<WorktreeFacts | undefined> {
  if (!target || (await contains(repo.git, target, commit))) return undefined;
  for (const facts of all) {
    const { record, head, branch } = facts;
    if (record.status === "removed" || !head || !(await contains(repo.git, head, commit))) continue;
    const { lacking } = await findLanded(repo, { ...record, head, branch }, target);
    const isBelowBase = record.base && (await contains(repo.git, record.base.commit, commit));
    if (!isBelowBase && lacking.some((it) => it.commit === commit)) return facts;
  }
  return undefined;
}
