import * as vscode from "vscode";
import type { Task } from "../../core/manager";
import { printable, shorten, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project, TaskRow } from "../model/project";
import { dotted, taskLabel } from "../ui/labels";
import { workNote } from "../work/work-notes";
import { TakenBack } from "./taken-back";
import { groupNode, nodeId, showTree, type TreeNode } from "./tree";

export function showTasksView(editor: Editor): void {
  // The model changes with every save, and the tasks seldom do.
  const built = new WeakMap<readonly Task[], { nodes: TreeNode[]; gone: readonly number[] }>();
  const takenBack = new TakenBack(editor);
  const view = showTree(editor, "worktreeTasks.tasks", (project) => {
    const gone = takenBack.of(project);
    const last = built.get(project.tasks);
    const nodes = last?.gone === gone ? last.nodes : nodesOf(project, gone);
    built.set(project.tasks, { nodes, gone });
    return nodes;
  });
  const check = (): void => {
    if (view.visible) for (const project of editor.model.projects) takenBack.update(project);
  };
  editor.own(editor.model.onDidChange(check));
  editor.own(view.onDidChangeVisibility(check));
}

function nodesOf(project: Project, gone: readonly number[]): TreeNode[] {
  const unfinished = new Set(
    project.tasks.filter(({ status }) => status !== "completed").map(({ id }) => id),
  );
  return [
    { id: "in_progress", label: t("In Progress"), expanded: true },
    { id: "pending", label: t("Pending"), expanded: true },
    { id: "completed", label: t("Completed"), expanded: false },
  ].flatMap((group) => {
    const tasks = project.tasks.filter(({ status }) => status === group.id);
    if (group.id === "completed") tasks.sort((a, b) => b.updated_at - a.updated_at);
    const nodeOf = (task: Task): TreeNode =>
      taskNode(project, task, group.label, unfinished, gone.includes(task.id));
    return tasks.length > 0 ? [groupNode(project, group, tasks.map(nodeOf))] : [];
  });
}

function taskNode(
  project: Project,
  task: Task,
  status: string,
  unfinished: Set<number>,
  isTakenBack: boolean,
): TreeNode & TaskRow {
  const completed = task.status === "completed";
  const blockers = completed ? [] : task.blocked_by.filter((id) => unfinished.has(id));
  const blocked =
    blockers.length > 0 && t("blocked by {0}", blockers.map((id) => `#${id}`).join(", "));
  const integrated =
    task.integration &&
    (isTakenBack
      ? t("no longer in {0}", task.integration.target)
      : t("merged into {0}", task.integration.target));
  const count = task.attempts.length;
  const attempts = count > 0 && (count === 1 ? t("1 attempt") : t("{0} attempts", count));
  const { notes } = task;
  const noted =
    notes.length > 0 && (notes.length === 1 ? t("1 note") : t("{0} notes", notes.length));
  const work = workNote(task);
  const facts = [
    work?.tooltip ?? work?.text,
    attempts,
    task.worktree && t("Worktree: {0}", task.worktree),
    task.owner && t("Claimed by {0}", task.owner),
    blocked,
    integrated,
  ];

  const item = new vscode.TreeItem(taskLabel(task));
  item.id = nodeId(project, task.id);
  item.description = printable(
    dotted(work?.text, blocked, task.worktree, attempts, task.owner, integrated, noted),
  );
  item.tooltip = [
    taskLabel(task, 300),
    ...facts,
    ...shorten(task.description ?? "", 1000).split(/\r?\n/),
    ...shorten(task.summary ?? "", 600).split(/\r?\n/),
    ...notes
      .slice(-3)
      .map(({ author, text }) => `${author}: ${shorten(text.replace(/\s+/g, " "), 200)}`),
  ]
    .flatMap((line) => (line ? [printable(line)] : []))
    .join("\n");
  item.accessibilityInformation = { label: printable(dotted(taskLabel(task), status, ...facts)) };
  item.iconPath = work?.icon ?? iconOf(task, blockers.length > 0);
  item.contextValue = [
    "task",
    completed ? "completed" : "unfinished",
    task.worktree ? "bound" : "unbound",
    task.owner ? "claimed" : "unclaimed",
    ...(task.worktree && (task.work ?? task.summary) ? ["agentLog"] : []),
    ...(noted ? ["noted"] : []),
    task.status === "in_progress" || task.owner ? "releasable" : "",
    task.worktree || !(completed || attempts) ? "enterable" : "",
    attempts ? "attempted" : "",
    task.issue ? "fromIssue" : "",
  ].join(" ");
  return { kind: "task", project, task, item };
}

function iconOf({ status }: Task, blocked: boolean): vscode.ThemeIcon {
  if (status === "completed")
    return new vscode.ThemeIcon("pass", new vscode.ThemeColor("charts.green"));
  if (blocked) return new vscode.ThemeIcon("circle-slash");
  if (status === "pending") return new vscode.ThemeIcon("circle-large-outline");
  return new vscode.ThemeIcon("record", new vscode.ThemeColor("charts.blue"));
}
