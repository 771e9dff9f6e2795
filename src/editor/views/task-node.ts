import * as vscode from "vscode";
import type { BoardCard, Task } from "../../core/manager";
import { printable, shorten, t } from "../../core/shared";
import { agentNotes } from "../agents/agent-notes";
import type { Editor, RowNote } from "../editor";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { blockedLabel, dotted, taskLabel } from "../ui/labels";
import { workNote } from "../work/work-notes";
import { emphasisOf, mostUrgentFirst } from "./emphasis";
import { nodeId, type TreeNode } from "./tree";
import { factsOf } from "./worktree-node";

export type TaskCard = BoardCard & { task: Task };

/** Beside a longer title, the side bar at its usual width has no room for "blocked by #12". */
const SHORT_TITLE = 18;
/** What fits on a line below it. */
const LINE_LENGTH = 30;

/** `rows` are its worktree, or its attempts. */
export function taskNode(
  editor: Editor,
  project: Project,
  card: TaskCard,
  rows: readonly WorktreeRow[],
  status: string,
  isTakenBack: boolean,
): TreeNode & TaskRow {
  const { task, waits_for, column } = card;
  const completed = task.status === "completed";
  const work = workNote(task);
  const notes = mostUrgentFirst([
    ...rows.flatMap((row) => factsOf(row, editor.notesOf(row))),
    ...(work ? [work] : []),
  ]);
  const emphasis = emphasisOf(column, completed && column !== "needs_you" ? [] : notes);
  const agents = rows.flatMap(agentNotes);
  const blocked = blockedLabel(waits_for);
  const attempts = attemptsOf(task);
  const merged =
    task.integration &&
    (isTakenBack
      ? t("no longer in {0}", task.integration.target)
      : t("merged into {0}", task.integration.target));
  const count = task.notes.length;
  const noted = count > 0 && (count === 1 ? t("1 note") : t("{0} notes", count));

  const agent = card.worktree?.agent;
  const [agentNote] = card.worktree && !completed ? agents : [];
  const doing = agentNote && (!work || task.work === "agent") ? agentNote : work;
  const isOwnersAgent = doing === agentNote && agent?.name === task.owner;
  const title = taskLabel(task);
  const isLong = title.length > SHORT_TITLE;
  const [lead] = notes;
  const isUnsaid = column === "needs_you" && card.worktree && lead?.text !== doing?.text;
  const who = [
    isLong && isUnsaid && lead?.text,
    blocked,
    doing === agentNote && agent?.state === "waiting" ? doing.tooltip : doing?.text,
    attempts,
    !isOwnersAgent && task.owner && t("owner: {0}", task.owner),
  ].flatMap((part) => (part ? [printable(part)] : []));
  const wraps = isLong && !completed && who.length > 0;
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(title, wraps ? Expanded : None);
  // VS Code expands only a row that is new to it.
  item.id = nodeId(project, task.id, wraps ? "wrapped" : "");
  item.description = printable(dotted(...(wraps ? [] : who), merged, noted));
  const urgent = notes.filter(({ icon }) => icon);
  const facts = new Set([
    emphasis.words,
    ...[...urgent, ...agents, ...(work ? [work] : [])].flatMap(sentencesOf),
    attempts,
    task.worktree && t("Worktree: {0}", task.worktree),
    task.owner && t("Claimed by {0}", task.owner),
    blocked,
    merged,
  ]);
  item.tooltip = tooltipOf(task, [...facts]);
  item.accessibilityInformation = { label: printable(dotted(title, status, ...facts, noted)) };
  item.iconPath = emphasis.icon ?? plainIcon(card);
  item.resourceUri = emphasis.resourceUri;
  item.contextValue = flagsOf(card).join(" ");
  const row: TaskRow = { kind: "task", project, task };
  const children = wraps
    ? linesOf(who).map((text, at) => ({ ...row, item: lineItem(item, at, text) }))
    : undefined;
  return { ...row, item, children };
}

function sentencesOf({ tooltip, text }: RowNote): string[] {
  return (tooltip ?? text)?.split("\n") ?? [];
}

function attemptsOf(task: Task): string | false {
  const count = task.attempts.length;
  return count > 0 && (count === 1 ? t("1 attempt") : t("{0} attempts", count));
}

function linesOf(parts: readonly string[]): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const joined = dotted(lines.at(-1), part);
    if (joined.length <= LINE_LENGTH) lines.splice(-1, 1, joined);
    else lines.push(part);
  }
  return lines;
}

/** It stands for its task: a selection's menu has only what all of its rows have. */
function lineItem(
  { id, contextValue }: vscode.TreeItem,
  at: number,
  text: string,
): vscode.TreeItem {
  const item = new vscode.TreeItem("");
  item.id = `${id}|${at}`;
  item.contextValue = contextValue;
  item.description = text;
  item.iconPath = new vscode.ThemeIcon("blank");
  item.tooltip = text;
  item.accessibilityInformation = { label: text };
  return item;
}

function tooltipOf(task: Task, facts: (string | false | null | undefined)[]): string {
  return [
    taskLabel(task, 300),
    ...facts,
    ...shorten(task.description ?? "", 1000).split(/\r?\n/),
    ...shorten(task.summary ?? "", 600).split(/\r?\n/),
    ...task.notes
      .slice(-3)
      .map(({ author, text }) => `${author}: ${shorten(text.replace(/\s+/g, " "), 200)}`),
  ]
    .flatMap((line) => (line ? [printable(line)] : []))
    .join("\n");
}

function plainIcon({ task: { status }, waits_for }: TaskCard): vscode.ThemeIcon {
  if (status === "completed")
    return new vscode.ThemeIcon("pass", new vscode.ThemeColor("charts.green"));
  if (waits_for.length > 0) return new vscode.ThemeIcon("circle-slash");
  if (status === "pending") return new vscode.ThemeIcon("circle-large-outline");
  return new vscode.ThemeIcon("record", new vscode.ThemeColor("charts.blue"));
}

function flagsOf({ task }: TaskCard): string[] {
  const completed = task.status === "completed";
  const attempted = task.attempts.length > 0;
  return [
    "task",
    completed ? "completed" : "unfinished",
    task.worktree ? "bound" : "unbound",
    task.owner ? "claimed" : "unclaimed",
    task.worktree && (task.work ?? task.summary) && "agentLog",
    task.notes.length > 0 && "noted",
    (task.status === "in_progress" || !!task.owner) && "releasable",
    (!!task.worktree || !(completed || attempted)) && "enterable",
    attempted && "attempted",
    task.issue && "fromIssue",
  ].flatMap((flag) => (flag ? [flag] : []));
}
