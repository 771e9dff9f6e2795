import { isUntrusted } from "../config";
import { contains } from "../git";
import { copiesOfTargets, Stacks, type Parent } from "../merged";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t, WtaskError } from "../shared";

type Child = Pick<Worktree, "stands_on" | "target">;

/** The untrusted worktrees whose unlanded work lies anywhere under this one. */
export async function strangersBelow(repo: Repository, child: Child): Promise<Parent[]> {
  if (child.stands_on.length === 0 || !repo.store.ledger().worktrees.some(isUntrusted)) return [];
  const copies = (await copiesOfTargets(repo, [child]))(child.target);
  return (await new Stacks(repo).unlandedBelow(child, copies)).filter(isUntrusted);
}

/**
 * Why a trusted worktree cannot take the work below it, if that has a stranger's commits which it
 * lacks. They would lie beside its secrets, in a folder that the editor trusts.
 */
export async function heldBackFrom(
  repo: Repository,
  worktree: Child & Pick<Worktree, "name" | "head" | "pull_request">,
): Promise<WtaskError | null> {
  if (isUntrusted(worktree)) return null;
  for (const { name, head, status } of await strangersBelow(repo, worktree)) {
    if (worktree.head && (await contains(repo.git, worktree.head, head))) continue;
    const steps = [
      ...(status === "removed" ? [`wtask restore ${shellWord(name)}`] : []),
      `wtask setup ${shellWord(name)} --trust`,
      `wtask update ${shellWord(worktree.name)}`,
    ];
    return refused(
      "untrusted_code",
      t(
        '"{0}" does not get the work of "{1}" until you trust its pull request.',
        worktree.name,
        name,
      ),
      { hint: steps.join(", then ") },
    );
  }
  return null;
}
