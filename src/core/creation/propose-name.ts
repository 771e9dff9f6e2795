import {
  attemptsOf,
  branchFor,
  findTask,
  firstFreeName,
  nameFromBranch,
  nameFromText,
  worktreeOfTask,
  type WorktreeFacts,
} from "../model";
import { invalid, t } from "../shared";
import type { Ledger } from "../store";
import { uniqueKey } from "../system";
import type { CreationPlan } from "./creation-plan";

/** The name for a request that gives none. `branches` are all that a new branch must not be called. */
export function proposeName(
  ledger: Ledger,
  { request, start, config }: CreationPlan,
  live: readonly WorktreeFacts[],
  branches: readonly string[],
): string {
  const task = request.taskId === undefined ? undefined : findTask(ledger, request.taskId);
  const { attempt } = request;
  const bound =
    task &&
    (attempt
      ? attemptsOf(ledger, task.id).find((it) => it.attempt_number === attempt)
      : worktreeOfTask(ledger, task.id));
  if (bound) return bound.name;
  if (start.pullRequest !== undefined) return `pr-${start.pullRequest}`;

  const names = new Set(live.filter(({ main }) => !main).map(({ name }) => name.toLowerCase()));
  const { existingBranch } = start;
  if (existingBranch) {
    // Asked again, a branch gets the worktree that we made for it.
    const own = live.find((it) => it.branch === existingBranch && !it.main && !it.record.foreign);
    const name = nameFromBranch(existingBranch, config.branchPrefix) ?? randomName();
    return own?.name === name ? name : firstFreeName(name, (it) => names.has(it.toLowerCase()));
  }

  // A task gets the worktree being made for it, or the offer to continue on its earlier branch.
  const earlier =
    task &&
    !attempt &&
    ledger.worktrees.findLast(
      ({ task_id, operation, name }) =>
        operation?.details.task_id === task.id ||
        (task_id === task.id && !names.has(name.toLowerCase())),
    );
  if (earlier) return earlier.name;

  const subject = task?.subject ?? request.newTask?.subject ?? request.newBranch;
  if (subject === undefined && !request.ephemeral)
    throw invalid("name_needed", t("Give the worktree a name or a task."));
  const proposed =
    subject === undefined
      ? randomName()
      : (nameFromText(subject) ?? `task-${task?.id ?? ledger.next_task_id}`);
  const taken = new Set(branches.map((branch) => branch.toLowerCase()));
  return firstFreeName(
    attempt ? `${proposed}-attempt-${attempt}` : proposed,
    (name) => names.has(name) || taken.has(branchFor(name, config.branchPrefix).toLowerCase()),
  );
}

function randomName(): string {
  return `work-${uniqueKey().slice(0, 6)}`;
}
