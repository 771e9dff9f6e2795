import { readConfig } from "../config";
import type { Repository } from "../repository";
import type { WorktreeFacts } from "./facts";
import { branchMeantBy, defaultBranch } from "./target";

/** The default branch and every branch that work is meant for. These are never finished work. */
export async function targetBranches(
  repo: Repository,
  all: readonly WorktreeFacts[],
): Promise<Set<string>> {
  const recorded = all.flatMap(({ record }) => (record.status === "removed" ? [] : record.target));
  const { target } = readConfig(repo);
  const configured = target && (await branchMeantBy(repo, target));
  const names = [await defaultBranch(repo), configured, ...recorded];
  return new Set(names.filter((name) => typeof name === "string"));
}
