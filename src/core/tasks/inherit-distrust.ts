import { isUntrusted } from "../config";
import { contains } from "../git";
import { copiesOfTargets, Stacks, type Parent } from "../merged";
import { recordByKey, type Worktree } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";

type Child = Pick<Worktree, "stands_on" | "target">;

/** The untrusted worktrees whose unlanded work lies anywhere under this one. */
export async function strangersBelow(repo: Repository, child: Child): Promise<Parent[]> {
  if (child.stands_on.length === 0 || !repo.store.ledger().worktrees.some(isUntrusted)) return [];
  const copies = (await copiesOfTargets(repo, [child]))(child.target);
  return (await new Stacks(repo).unlandedBelow(child, copies)).filter(isUntrusted);
}

/** Before an update brings it a stranger's commits. Trust covers only those that it had. */
export async function inheritDistrust(
  repo: Repository,
  worktree: Worktree & { key: string },
): Promise<Worktree> {
  if (isUntrusted(worktree)) return worktree;
  for (const { name, head, pull_request } of await strangersBelow(repo, worktree)) {
    if (worktree.head && (await contains(repo.git, worktree.head, head))) continue;
    await repo.store.transact((tx) => {
      recordByKey(tx.ledger, worktree.key).pull_request = pull_request;
    });
    repo.warn(
      t('"{0}" builds on the pull request in "{1}", so it is untrusted now.', worktree.name, name),
    );
    return { ...worktree, pull_request };
  }
  return worktree;
}
