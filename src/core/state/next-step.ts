import { isAtWork, isUnderWay, type NeedsUser, type Task, type WorkView } from "../model";
import type { WorktreeState } from "./worktree-state";

export type BoardColumn = "todo" | "in_progress" | "needs_you" | "ready" | "done";

export type NextStep =
  | "enter"
  | "start_agent"
  | "open"
  | "go_to_agent"
  | "show_output"
  | "reply"
  | "resume"
  | "send_again"
  | "send_comments"
  | "send_failure"
  | "repair"
  | "set_up"
  | "resolve"
  | "update"
  | "review"
  | "compare"
  | "choose"
  | "push"
  | "show_feedback"
  | "show_pull_request"
  | "merge"
  | "complete"
  | "remove";

export interface Standing {
  column: BoardColumn;
  /** Null if there is nothing to do but wait, or nothing left to do. */
  step: NextStep | null;
}

/** Where the work in a worktree stands. The first rule that applies decides. */
export function standingOfWork(worktree: WorktreeState, task?: Task): Standing {
  // A run that is on a task speaks for its worktree too.
  const run = task?.work ? task : worktree;
  return (
    underWay(worktree, run) ??
    interrupted(worktree, run) ??
    landed(worktree, task) ??
    failed(worktree, task) ??
    underReview(worktree) ??
    atRest(worktree, task)
  );
}

const inProgress = (step: NextStep | null): Standing => ({ column: "in_progress", step });
const needsYou = (step: NextStep): Standing => ({ column: "needs_you", step });

function underWay({ agent, busy_with, health }: WorktreeState, run: WorkView): Standing | null {
  if (busy_with) return inProgress(null);
  if (health !== "ok") return needsYou("repair");
  // An agent that we did not start has no terminal of ours to go to.
  const visit = agent?.lease ? "go_to_agent" : "open";
  if (agent?.state === "waiting") return needsYou(visit);
  if (isUnderWay(run.work)) return inProgress(run.work === "preparing" ? null : "show_output");
  return agent && isAtWork(agent) ? inProgress(visit) : null;
}

function interrupted(worktree: WorktreeState, run: WorkView): Standing | null {
  if (worktree.paused || worktree.unresolved) return needsYou("resolve");
  if (worktree.messages.queued + worktree.messages.unanswered > 0) return needsYou("send_again");
  if (run.needs_user) return needsYou(helpFor(worktree, run.needs_user));
  return run.work === "interrupted" ? needsYou("resume") : null;
}

function helpFor({ last_turn }: WorktreeState, { reason, at }: NeedsUser): NextStep {
  const wasAnswered = last_turn?.outcome === "done" && last_turn.at > at;
  if (wasAnswered || reason === "timed_out") return "resume";
  if (reason === "agent_failed") return "show_output";
  return ["verify_failed", "no_changes", "needs_permission"].includes(reason) ? "reply" : "open";
}

function landed({ merged, pr, head, changes }: WorktreeState, task?: Task): Standing | null {
  const isMerged = merged?.state === "integrated" || (pr?.state === "merged" && pr.head === head);
  const isCompleted = task?.status === "completed";
  if (changes?.files !== 0 || !(isMerged || (isCompleted && merged?.state === "new"))) return null;
  return task && !isCompleted ? inProgress("complete") : { column: "done", step: "remove" };
}

function failed(worktree: WorktreeState, task?: Task): Standing | null {
  const { agent, conflicts, integration_failure: failure, verified, setup } = worktree;
  if (worktree.comments.length > 0) return needsYou("send_comments");
  // One with another worktree is only a forecast: either of the two can still be merged.
  if (conflicts?.some(({ path }) => path === null)) return needsYou("update");
  if (failure || verified === "failed") return needsYou(agent ? "send_failure" : "open");
  if (task?.status === "completed") return null;
  if (agent?.state === "failed") return needsYou(worktree.last_turn ? "show_output" : "open");
  return setup?.state === "failed" ? needsYou("set_up") : null;
}

function underReview(worktree: WorktreeState): Standing | null {
  const { pr, pr_unknown, head, changes, pull_request } = worktree;
  if (pr?.state !== "open" && pr?.state !== "draft") return null;
  // A pull request that was checked out is more likely to have moved on than to lack our commits.
  if (pr.head !== head) return inProgress(pull_request ? "show_pull_request" : "push");
  if (pr.checks === "failed" || pr.review === "changes_requested") return needsYou("show_feedback");
  const waits = pr.state === "draft" || pr.checks === "pending" || pr.review === "required";
  const isReady = !waits && !pr_unknown && changes?.files === 0;
  return { column: isReady ? "ready" : "in_progress", step: "show_pull_request" };
}

function atRest(worktree: WorktreeState, task?: Task): Standing {
  const { agent, changes, merged, conflicts, conflicts_unknown, parents, verified } = worktree;
  if (!changes || !merged) return inProgress("open");
  const hasFinished = agent?.state === "finished";
  if (changes.files === 0 && merged.state !== "unmerged")
    return hasFinished ? needsYou("reply") : inProgress("open");
  const isCommitted = changes.files === 0 && agent?.state !== "stopped";
  if (!(isCommitted || hasFinished || verified === "passed" || task?.status === "completed"))
    return inProgress("open");
  const isClear = !!conflicts && !conflicts_unknown && parents.length === 0;
  return isClear ? { column: "ready", step: "merge" } : inProgress("review");
}
