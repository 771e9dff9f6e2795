import type * as vscode from "vscode";
import type { CreateRequest, Starter, Task } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { isUsable, mostRecentFirst, worktreeOfTask } from "../model/rows";
import { createWorktree } from "../setup/create-flow";
import { startChoices, type StartChoice } from "../setup/start-choices";
import { pickStartPoint } from "../setup/start-point";
import { chooseProject, chooseTasks, worktreeItem } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { dotted, taskLabel } from "../ui/labels";
import { askText, iconButton, pickWithButtons } from "../ui/prompts";
import { enterWorktree } from "../windows";
import { askToGoAhead } from "./go-ahead";

type EnterItem = vscode.QuickPickItem &
  ({ row: WorktreeRow } | { start: StartChoice | undefined; task?: Task });

export function addEnterCommands(editor: Editor): void {
  editor.command("enter", async (...args) => {
    const { model } = editor;
    // A view's title button passes the focused row, and the palette nothing.
    const project = await chooseProject(model, args[0] ? args : [model.activeRow]);
    await showEnterPick(editor, project);
  });
  editor.command("enterTask", async (...args) => {
    const [row] = await chooseTasks(editor.model, args.slice(0, 1), {
      placeholder: t("Choose the task to work on"),
      accepts: ({ task }) => task.worktree !== null || task.status !== "completed",
    });
    await enterTask(editor, row);
  });
}

async function showEnterPick(editor: Editor, project: Project): Promise<void> {
  const openHere = iconButton("window", t("Open in This Window"));
  const otherBase = iconButton("git-branch", t("Start from Somewhere Else…"));
  const stayHere = iconButton("new-folder", t("Create Without Opening"));
  const starts = await startChoices(project);
  const [usual] = starts;

  const worktrees = mostRecentFirst(
    editor.model.rows.filter((row) => isUsable(row) && !row.current),
  );
  const tasks = project.tasks.filter((task) => task.status !== "completed" && !task.worktree);
  const existing: EnterItem[] = [
    ...worktrees.map((row) => ({ ...worktreeItem(editor.model, row), row, buttons: [openHere] })),
    ...tasks.toReversed().map((task) => ({
      label: `$(circle-large-outline) ${inertLabel(taskLabel(task))}`,
      description: inertLabel(dotted(task.owner, usual && t("new worktree from {0}", usual.from))),
      buttons: [otherBase, stayHere],
      start: usual,
      task,
    })),
  ];
  // First, because VS Code highlights the first row on each key, before we are asked.
  const fresh: EnterItem[] = starts.map((start) => ({
    label: `$(add) ${inertLabel(t("New task from {0}", start.from))}`,
    description: start.note,
    alwaysShow: true,
    buttons: [otherBase, stayHere],
    start,
  }));
  const { item, button, typed } = await pickWithButtons([...fresh, ...existing], {
    title:
      editor.model.projects.length > 1
        ? t("Enter Worktree: {0}", project.name)
        : t("Enter Worktree"),
    placeholder: t("Type what you want to do, or choose a worktree or a task"),
    keepOrder: true,
    highlight: (text) => existing.find((it) => text === "" || isNamedBy(it, text)) ?? fresh[0],
  });

  if ("row" in item) {
    const { row } = item;
    const starter = await askStarter(row.project, row.task);
    await enterWorktree(editor, row.project, row.worktree, button && "thisWindow", starter);
    return;
  }
  const work: CreateRequest =
    item.task === undefined
      ? { newTask: { subject: typed.trim() || (await askSubject()) } }
      : { taskId: item.task.id };
  const open = button !== stayHere;
  const starter = open ? await askStarter(project, item.task) : undefined;
  const start = button === otherBase ? await pickStartPoint(project) : item.start?.request;
  await createWorktree(editor, project, { ...start, ...work }, { open, starter });
}

async function askStarter({ manager }: Project, task: Task | undefined): Promise<Starter> {
  return { anyway: task && (await askToGoAhead(manager.tasks.obstacleToVisit(task.id))) };
}

/** Text that only resembles a worktree or a task is the subject of a new one. */
function isNamedBy(item: EnterItem, typed: string): boolean {
  const { task, worktree } = "row" in item ? item.row : { task: item.task, worktree: undefined };
  const names = task
    ? [task.subject, `#${task.id}`, String(task.id), taskLabel(task), worktree?.name]
    : [worktree?.name, worktree?.branch];
  return names.some((name) => name?.toLowerCase() === typed.toLowerCase());
}

async function enterTask(editor: Editor, row: TaskRow): Promise<void> {
  const { project, task } = row;
  const bound = worktreeOfTask(row);
  const starter = await askStarter(project, task);
  if (bound) return enterWorktree(editor, project, bound.worktree, undefined, starter);
  const [usual] = await startChoices(project);
  await createWorktree(
    editor,
    project,
    { ...usual?.request, taskId: task.id },
    { open: true, starter },
  );
}

export async function askSubject(value?: string): Promise<string> {
  const subject = await askText({
    prompt: t("What do you want to do?"),
    placeHolder: t("Fix login"),
    value,
    validateInput: (text) => (text.trim() ? undefined : t("A task needs a subject.")),
  });
  return subject.trim();
}
