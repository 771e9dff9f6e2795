import { contains, shortRefName } from "../git";
import { combineWork, type CombineConflict } from "../merged";
import {
  findTask,
  readTargetRefs,
  standOn,
  surveyWorktrees,
  warnOfUncommittedBlockers,
  worktreeOfTask,
  type TaskFields,
} from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t, type WtaskError } from "../shared";
import { blockerWork, hasCompleted, hasWorkOf, strangersBelow, type BlockerWork } from "../tasks";
import type { StartPoint } from "./start";
import { targetOf } from "./target-of";

export interface BlockedWork {
  taskId?: number;
  newTask?: TaskFields;
  withChanges?: boolean;
}

/** The start point with the work of the task's completed blockers. It writes only objects. */
export async function withBlockers(
  repo: Repository,
  { taskId, newTask, withChanges }: BlockedWork,
  start: StartPoint,
  configuredTarget: string | undefined,
): Promise<StartPoint> {
  const ledger = repo.store.ledger();
  const ids =
    taskId === undefined ? (newTask?.blockedBy ?? []) : findTask(ledger, taskId).blocked_by;
  if (!hasCompleted(ledger, ids) || (taskId !== undefined && worktreeOfTask(ledger, taskId)))
    return start;

  await warnOfUncommittedBlockers(repo, ids);
  const target = await targetOf(repo, await surveyWorktrees(repo), null, start, configuredTarget);
  const works = await blockerWork(repo, ids, target);
  const has = await Promise.all(works.map((work) => hasWorkOf(repo, start.base.commit, work)));
  const lacked = works.filter((_, at) => !has[at]);
  // These start at the very commit that was asked for.
  if (start.existingBranch || start.pullRequest !== undefined || withChanges) {
    const tasks = lacked.map(({ task }) => `#${task.id}`).join(", ");
    if (tasks) repo.warn(t("It starts without the work of {0}. Update it to get that.", tasks));
    return start;
  }

  const onto = await catchUp(repo, start.base.commit, lacked);
  const stillHas = await Promise.all(works.map((work) => hasWorkOf(repo, onto, work)));
  const under = works.filter((work, at) => work.landedIn === null || !stillHas[at]);
  const standsOn = under.map(({ record, tip }) => standOn(record, tip.head));
  const combined = await combineWork(repo, { stands_on: standsOn, onto, label: start.base.ref });
  if ("conflict" in combined) throw blockersConflict(combined.conflict, under, start.base.ref);
  const [stranger] = await strangersBelow(repo, { stands_on: standsOn, target });
  return {
    ...start,
    base: { ...start.base, commit: combined.commit },
    standsOn,
    untrustedBelow: stranger?.pull_request?.number,
  };
}

/** A blocker may have landed in a copy of the target that is ahead of the start point. */
async function catchUp(
  repo: Repository,
  base: string,
  lacked: readonly BlockerWork[],
): Promise<string> {
  let commit = base;
  for (const { landedIn, tip } of lacked) {
    const copies = (await readTargetRefs(repo, [tip.target])).get(tip.target ?? "") ?? [];
    const copy = copies.find(({ name }) => shortRefName(name) === landedIn);
    if (copy && (await contains(repo.git, copy.commit, commit))) commit = copy.commit;
  }
  return commit;
}

function blockersConflict(
  { name, others, files }: CombineConflict,
  works: readonly BlockerWork[],
  base: string,
): WtaskError {
  const label = (worktree: string): string => {
    const task = works.find(({ record }) => record.name === worktree)?.task;
    return task ? `#${task.id} (${worktree})` : worktree;
  };
  const [other] = others;
  const message = t(
    "The work of {0} conflicts with {1} in {2}. Nothing was created.",
    label(name),
    other ? others.map(label).join(", ") : base,
    files.join(", "),
  );
  return refused("blockers_conflict", message, {
    hint: other
      ? `Merge one of them and update the other: wtask integrate ${shellWord(other)}, then wtask update ${shellWord(name)}`
      : `wtask update ${shellWord(name)}`,
    details: { worktrees: [...others, name], files },
  });
}
