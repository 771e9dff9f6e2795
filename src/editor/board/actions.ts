import * as vscode from "vscode";
import type { NextStep, Task } from "../../core/manager";
import { printable, t } from "../../core/shared";
import type { Action } from "../../webview/protocol";
import { updateLabel } from "../menus/flags";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { isWorkable } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { taskLabel } from "../ui/labels";

/** What a card stands for. */
export interface Subject {
  project: Project;
  task: Task | null;
  row: WorktreeRow | undefined;
}

const NEEDS_REMOTE = new Set<NextStep>(["push", "show_feedback", "show_pull_request"]);

/** The command that takes each step. An action's id is the name of its command. */
export function actionOf(step: NextStep, { row }: Subject): Action {
  const target = printable(row?.worktree.target ?? "");
  const actions: Record<NextStep, [id: string, label: string]> = {
    enter: ["enterTask", t("Work on Task")],
    start_agent: ["startAgent", t("Start Agent")],
    open: row?.current ? ["review", t("Review Changes")] : ["open", t("Open")],
    go_to_agent: ["startAgent", t("Go to Agent")],
    show_output: ["showAgentOutput", t("Show Output")],
    reply: ["sendToAgent", t("Send to Agent")],
    resume: ["workThrough", t("Continue")],
    send_again: ["sendAgain", t("Send Messages")],
    send_comments: ["sendToAgent", t("Send Comments")],
    send_failure: ["sendFailure", t("Send Failure to Agent")],
    repair: ["repair", t("Repair")],
    set_up: ["runSetup", t("Run Setup Again")],
    resolve: ["showConflicts", t("Show Conflicts")],
    update: ["updateFromTarget", updateLabel(row)],
    review: ["review", t("Review Changes")],
    compare: ["compareAttempts", t("Compare Attempts")],
    choose: ["chooseAttempt", t("Choose")],
    push: ["push", t("Push")],
    show_feedback: ["showFeedback", t("Show Feedback")],
    show_pull_request: ["showPullRequest", t("Show Pull Request")],
    merge: ["integrate", t("Merge into {0}", target)],
    complete: ["completeTask", t("Complete Task")],
    remove: ["remove", t("Remove")],
  };
  // A pull request stays on record after its remote is removed.
  const [id, label] = actions[NEEDS_REMOTE.has(step) && !row?.project.hasRemote ? "open" : step];
  return { id, label };
}

/** These take the task even if it has a worktree. */
const ON_TASK = new Set(["workThrough", "enterTask", "compareAttempts"]);

export async function runAction(id: string, { project, task, row }: Subject): Promise<void> {
  const taskRow: TaskRow | null = task && { kind: "task", project, task };
  const given = ON_TASK.has(id) ? taskRow : (row ?? taskRow);
  // With no row, the command would ask for another.
  if (given) await vscode.commands.executeCommand(`worktreeTasks.${id}`, given);
}

export async function offerMoreActions(subject: Subject): Promise<void> {
  const { task, row } = subject;
  const works = !!row && isWorkable(row);
  const isOpen = !!task && task.status !== "completed";
  const isUnstarted = isOpen && !row && task.attempts.length === 0;
  const offers: [applies: unknown, id: string, label: string][] = [
    [isUnstarted, "enterTask", t("Work on Task")],
    [works && !row.current, "open", t("Open")],
    [works, "review", t("Review Changes")],
    [works || isUnstarted, "startAgent", t("Start Agent")],
    [isUnstarted, "startAttempts", t("Try Several Ways")],
    [works && row.worktree.agent, "sendToAgent", t("Send to Agent")],
    [works && row.worktree.last_turn, "showAgentOutput", t("Show Output")],
    [isOpen && task.work === "needs_user", "workThrough", t("Continue")],
    [works && row.worktree.servers.length, "openApp", t("Open App")],
    [works, "verify", t("Verify")],
    [works, "integrate", actionOf("merge", subject).label],
    [
      row?.worktree.used_by.some(({ kind }) => kind !== "window"),
      "stop",
      t("Stop Commands and Agents"),
    ],
    [row, "remove", t("Remove Worktree")],
    [task?.issue, "showIssue", t("Show Issue")],
    [isOpen, "blockTask", t("Set Blocking Tasks")],
    [isOpen, "completeTask", t("Complete Task")],
    [task && !isOpen, "reopenTask", t("Reopen Task")],
    [task && !row, "deleteTask", t("Delete Task")],
  ];
  const picked = await vscode.window.showQuickPick(
    offers.flatMap(([applies, id, label]) => (applies ? { id, label: inertLabel(label) } : [])),
    { placeHolder: task ? taskLabel(task) : printable(row?.worktree.name ?? "") },
  );
  if (picked) await runAction(picked.id, subject);
}
