import { withParents } from "../../merged";
import { describeWorktrees, type WorktreeFacts } from "../../model";
import type { Repository } from "../../repository";
import { t } from "../../shared";
import { finding, type Finding } from "./finding";

/** The worktrees that build on this one's unlanded work. Their own branches keep that work. */
export async function findDependents(
  repo: Repository,
  all: readonly WorktreeFacts[],
  parent: WorktreeFacts,
): Promise<Finding[]> {
  const children = all.filter(
    ({ record }) =>
      record.status !== "removed" && record.stands_on.some(({ key }) => key === parent.record.key),
  );
  if (children.length === 0) return [];
  const names = (await withParents(repo, await describeWorktrees(repo, children), all))
    .filter(({ parents }) => parents.includes(parent.name))
    .map(({ name }) => name);
  if (names.length === 0) return [];
  const message = t("Its work is not merged, and these build on it: {0}", names.join(", "));
  return [finding("dependents", message)];
}
