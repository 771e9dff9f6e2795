import { userInfo } from "node:os";
import { refused, t, type WtaskError } from "../shared";
import type { Ledger, TaskRecord } from "../store";
import { findTask } from "./task";

// The one rule for every way of starting a task: no open blocker, and nobody else's claim.

export interface Starter {
  /** The name under which the caller may have claimed it. Default: the user's login name. */
  owner?: string;
  /** The agent that is to work on it. A claim in that name is its own. */
  agent?: string;
  /** A person has been told what is in the way, and goes ahead. */
  anyway?: boolean;
}

/** What is in the way of starting the task, as the refusal to throw or to show. */
export function obstacleToStart(
  ledger: Ledger,
  task: TaskRecord,
  { owner, agent, anyway }: Starter = {},
): WtaskError | null {
  if (anyway || task.status === "completed") return null;
  if (task.owner !== null && [owner ?? loginName(), agent].includes(task.owner)) return null;
  const open = task.blocked_by.filter((id) => findTask(ledger, id).status !== "completed");
  const blockers = open.map((id) => `#${id}`).join(", ");
  const blocked = open.length > 0 && t("Task #{0} is blocked by {1}.", task.id, blockers);
  if (task.owner !== null) {
    const claimed = t("Task #{0} is claimed by {1}.", task.id, task.owner);
    return refused("task_claimed", blocked ? `${claimed} ${blocked}` : claimed, {
      hint: `wtask task release ${task.id}\nTo go ahead all the same, add --anyway.`,
      details: { owner: task.owner, blocked_by: open },
    });
  }
  if (!blocked) return null;
  return refused("task_blocked", blocked, {
    hint: "To go ahead all the same, add --anyway.",
    details: { blocked_by: open },
  });
}

/** The same for entering its worktree. Going back to work that was begun is no new start. */
export function obstacleToEnter(
  ledger: Ledger,
  task: TaskRecord,
  starter?: Starter,
): WtaskError | null {
  const isResumed = task.status === "in_progress" && task.owner === null;
  return isResumed ? null : obstacleToStart(ledger, task, starter);
}

export function requireStartable(ledger: Ledger, task: TaskRecord, starter?: Starter): void {
  const obstacle = obstacleToStart(ledger, task, starter);
  if (obstacle) throw obstacle;
}

/** Null in a container whose user has no entry in the password file. */
export function loginName(): string | null {
  try {
    return userInfo().username;
  } catch {
    return null;
  }
}
