import type * as vscode from "vscode";
import type { CreateRequest, Starter, Task } from "../../core/manager";
import { lengthFault, t } from "../../core/shared";
import type { Editor } from "../editor";
import { askForInbox, inboxItems, type InboxItem } from "../forge/inbox";
import { workAt } from "../forge/issues";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { isUsable, mostRecentFirst, worktreeOfTask } from "../model/rows";
import { createWorktree } from "../setup/create-flow";
import { startChoices, type StartChoice } from "../setup/start-choices";
import { pickStartPoint } from "../setup/start-point";
import { chooseProject, chooseTasks, worktreeItem } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { blockedLabel, dotted, taskLabel } from "../ui/labels";
import { askText, iconButton, pickWithButtons } from "../ui/prompts";
import { standingsOf } from "../views/standing";
import { enterWorktree } from "../windows";
import { askToGoAhead } from "./go-ahead";

type OwnItem = vscode.QuickPickItem &
  ({ row: WorktreeRow } | { start: StartChoice | undefined; task?: Task });
type EnterItem = OwnItem | InboxItem;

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
  const { forge, worktrees: core } = project.manager;
  const [starts, host] = await Promise.all([
    startChoices(project),
    forge.available().catch(() => null),
  ]);
  const [usual] = starts;

  const worktrees = mostRecentFirst(
    editor.model.rows.filter((row) => isUsable(row) && !row.current),
  );
  const tasks = standingsOf(project)
    .cards.flatMap(({ task, waits_for }) =>
      task && task.status !== "completed" && !task.worktree
        ? { task, blocked: blockedLabel(waits_for) }
        : [],
    )
    .sort((a, b) => Number(!!a.blocked) - Number(!!b.blocked) || b.task.id - a.task.id);
  const existing: OwnItem[] = [
    ...worktrees.map((row) => ({ ...worktreeItem(editor.model, row), row, buttons: [openHere] })),
    ...tasks.map(({ task, blocked }) => ({
      label: `$(${blocked ? "circle-slash" : "circle-large-outline"}) ${inertLabel(taskLabel(task))}`,
      description: inertLabel(
        dotted(task.owner, blocked || (usual && t("new worktree from {0}", usual.from))),
      ),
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
  const isAddress = (text: string): boolean =>
    core.isPullRequestAddress(text) || (host !== null && forge.isReference(text));
  const linked: EnterItem[] = starts.map((start, index) => ({
    label: `$(issues) ${index === 0 ? t("Start from this issue or pull request") : inertLabel(t("Start this issue from {0}", start.from))}`,
    alwaysShow: true,
    buttons: [otherBase, stayHere],
    start,
  }));
  let inbox: EnterItem[] = [];
  const readInbox = (): void => {
    inbox = inboxItems(project).map((it) =>
      "address" in it ? { ...it, buttons: [stayHere] } : it,
    );
  };
  if (host) readInbox();
  const firstFor = (text: string): EnterItem[] => (isAddress(text) ? linked : fresh);
  const { item, button, typed } = await pickWithButtons<EnterItem>([...fresh, ...existing], {
    title:
      editor.model.projects.length > 1
        ? t("Enter Worktree: {0}", project.name)
        : t("Enter Worktree"),
    placeholder: host
      ? t("Type what you want to do or an issue's #number, or choose a worktree or a task")
      : t("Type what you want to do, or choose a worktree or a task"),
    revise: (text) => [...firstFor(text), ...existing, ...inbox],
    later: host ? askForInbox(project).then(readInbox) : undefined,
    keepOrder: true,
    highlight: (text) =>
      existing.find((it) => text === "" || isNamedBy(it, text)) ?? firstFor(text)[0],
  });

  if ("row" in item) {
    const { row } = item;
    const starter = await askStarter(row.project, row.task);
    await enterWorktree(editor, row.project, row.worktree, button && "thisWindow", starter);
    return;
  }
  if ("problem" in item) throw item.problem;
  const open = button !== stayHere;
  let task = "start" in item ? item.task : undefined;
  if ("address" in item || (!task && isAddress(typed))) {
    const found = await workAt(project, "address" in item ? item.address : typed);
    if ("pr" in found) {
      await createWorktree(editor, project, found, { open });
      return;
    }
    if (found.worktree && open) return enterTask(editor, { kind: "task", project, task: found });
    task = found;
  }
  const work: CreateRequest = task
    ? { taskId: task.id }
    : { newTask: { subject: typed.trim() || (await askSubject()) } };
  const starter = open ? await askStarter(project, task) : undefined;
  const chosen = "start" in item ? item.start : usual;
  const start = button === otherBase ? await pickStartPoint(project) : chosen?.request;
  await createWorktree(editor, project, { ...start, ...work }, { open, starter });
}

async function askStarter({ manager }: Project, task: Task | undefined): Promise<Starter> {
  return { anyway: task && (await askToGoAhead(manager.tasks.obstacleToVisit(task.id))) };
}

/** Text that only resembles a worktree or a task is the subject of a new one. */
function isNamedBy(item: OwnItem, typed: string): boolean {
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
    validateInput: (text) =>
      text.trim() ? lengthFault("subject", text.trim()) : t("A task needs a subject."),
  });
  return subject.trim();
}
