import { get, recordByKey, standOn, taskOfWorktree, type StandsOn, type Worktree } from "../model";
import type { Repository } from "../repository";
import type { Ledger, WorktreeRecord } from "../store";
import { blockerWork, hasCompleted, type BlockerWork } from "./blocker-work";
import { heldBackFrom } from "./strangers";

/**
 * Makes a worktree stand on the blockers that were completed after it was made, so that an update
 * brings their work. One that it was detached from stays away, and one with a stranger's code waits
 * until that is trusted. Returns the worktree as it is then.
 */
export async function adoptBlockers(
  repo: Repository,
  given: Worktree,
): Promise<{ worktree: Worktree; works: BlockerWork[] }> {
  const { key, target } = given;
  if (!key) return { worktree: given, works: [] };
  const ledger = repo.store.ledger();
  const ids = taskOfWorktree(ledger, given)?.blocked_by ?? [];
  const completed = (hasCompleted(ledger, ids) ? await blockerWork(repo, ids, target) : []).filter(
    ({ record }) => record.key !== key && !standsAbove(ledger, record, key),
  );
  const works: BlockerWork[] = [];
  for (const work of completed) {
    const isNew = work.landedIn === null && !isOn(given, work.record);
    const stands_on = isNew ? [standOn(work.record, work.tip.head)] : [];
    const held = await heldBackFrom(repo, { ...given, stands_on });
    if (held) repo.warn([held.message, held.hint].join("\n"));
    else works.push(work);
  }
  const newTo = (child: Pick<WorktreeRecord, "stands_on">): StandsOn[] =>
    works
      .filter(({ record, landedIn }) => landedIn === null && !isOn(child, record))
      .map(({ record, tip }) => standOn(record, tip.head));

  let worktree = given;
  if (newTo(given).length > 0) {
    await repo.store.transact((tx) => {
      const record = recordByKey(tx.ledger, key);
      record.stands_on.push(...newTo(record));
    });
    worktree = await get(repo, key);
  }
  return { worktree, works };
}

function isOn({ stands_on }: Pick<WorktreeRecord, "stands_on">, parent: WorktreeRecord): boolean {
  return stands_on.some(({ key }) => key === parent.key);
}

/** A blocker that was built on this very worktree cannot be under it too. */
function standsAbove(ledger: Ledger, record: WorktreeRecord, key: string): boolean {
  const below = new Set(record.stands_on.map((it) => it.key));
  for (const each of below)
    for (const next of ledger.worktrees.find((it) => it.key === each)?.stands_on ?? [])
      below.add(next.key);
  return below.has(key);
}
