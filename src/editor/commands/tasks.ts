import { userInfo } from "node:os";
import * as vscode from "vscode";
import type { Task, WorktreeManager } from "../../core/manager";
import { attemptEach, lengthFault, refused, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { TaskRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { chooseProject, chooseTasks, chooseWorktree, type Some } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { taskLabel } from "../ui/labels";
import { ask, withProgress } from "../ui/messages";
import { askText } from "../ui/prompts";
import { askSubject } from "./enter";
import { askToGoAhead } from "./go-ahead";
import { addNoteCommands } from "./task-notes";

type Tasks = WorktreeManager["tasks"];

export function addTaskCommands(editor: Editor): void {
  const { model } = editor;
  const choose = (args: unknown[], accepts: (task: Task) => boolean): Promise<Some<TaskRow>> =>
    chooseTasks(model, args, {
      placeholder: t("Choose a task"),
      accepts: ({ task }) => accepts(task),
    });
  const onTasks = (
    name: string,
    accepts: (task: Task) => boolean,
    run: (rows: Some<TaskRow>) => Promise<unknown>,
  ): void => editor.command(name, async (...args) => run(await choose(args, accepts)));
  const onTask = (
    name: string,
    accepts: (task: Task) => boolean,
    run: (row: TaskRow) => Promise<unknown>,
  ): void => editor.command(name, async (clicked) => run((await choose([clicked], accepts))[0]));
  const each = (act: (tasks: Tasks, id: number) => Promise<Task>) => (rows: TaskRow[]) =>
    eachTask(rows, act);
  const any = (): boolean => true;
  const unfinished = (task: Task): boolean => task.status !== "completed";

  addNoteCommands(editor);
  editor.command("addTask", async (...args) => {
    const { manager } = await chooseProject(model, args);
    await manager.tasks.add({ subject: await askSubject() });
  });
  onTask("editTask", any, async ({ project, task }) =>
    project.manager.tasks.edit(task.id, { subject: await askSubject(task.subject) }),
  );
  onTask("describeTask", any, editDescription);
  onTask("blockTask", unfinished, chooseBlockers);
  onTasks(
    "completeTask",
    unfinished,
    each((tasks, id) => tasks.complete(id)),
  );
  onTasks(
    "reopenTask",
    (task) => !unfinished(task),
    each((tasks, id) => tasks.reopen(id)),
  );
  onTasks(
    "unbindTask",
    (task) => task.worktree !== null,
    each((tasks, id) => tasks.unbind(id)),
  );
  onTasks(
    "releaseTask",
    (task) => task.owner !== null || task.status === "in_progress",
    each((tasks, id) => tasks.release(id)),
  );
  onTasks("claimTask", (task) => unfinished(task) && task.owner === null, claimTasks);
  onTask(
    "bindTask",
    (task) => unfinished(task) && task.worktree === null,
    async ({ project, task }) => {
      const row = await chooseWorktree(model, [], {
        placeholder: t("Choose the worktree for {0}", taskLabel(task)),
        accepts: (it) => it.project === project && isWorkable(it) && !it.task,
      });
      await project.manager.tasks.bind(task.id, idOf(row));
    },
  );
  onTasks("deleteTask", any, deleteTasks);
}

function eachTask(
  rows: TaskRow[],
  act: (tasks: Tasks, id: number) => Promise<Task>,
): Promise<Task[]> {
  return attemptEach(
    rows,
    ({ task }) => `#${task.id}`,
    ({ project, task }) => act(project.manager.tasks, task.id),
  );
}

async function claimTasks(rows: TaskRow[]): Promise<void> {
  const passed = new Set<TaskRow>();
  for (const row of rows) {
    const obstacle = row.project.manager.tasks.obstacle(row.task.id);
    if (await askToGoAhead(obstacle, t("Claim Anyway"))) passed.add(row);
  }
  const owner = await askText({
    prompt: t("Who takes it?"),
    value: userInfo().username,
    validateInput: (text) =>
      text.trim() ? lengthFault("owner", text) : t("A claim needs an owner."),
  });
  await attemptEach(
    rows,
    ({ task }) => `#${task.id}`,
    (row) =>
      withProgress(t("Claiming #{0}", row.task.id), (controls) =>
        row.project.manager.tasks.claim(row.task.id, owner, passed.has(row), controls),
      ),
  );
}

/** Asks only about those that can go, and says why the others stay. */
async function deleteTasks(chosen: TaskRow[]): Promise<void> {
  const obstacles = chosen.map(({ project, task }) =>
    project.manager.tasks.obstacleToRemove(task.id),
  );
  const rows = chosen.filter((_, index) => !obstacles[index]);
  const reasons = obstacles.flatMap((it) => it?.message ?? []);
  if (rows.length === 0) throw refused("nothing_to_choose", firstOf(reasons).join(" "));
  const question = rows.length === 1 ? t("Delete this task?") : t("Delete {0} tasks?", rows.length);
  const detail = [rows.map(({ task }) => taskLabel(task)), reasons]
    .map((lines) => firstOf(lines).join("\n"))
    .join("\n\n");
  if (await ask(question, detail.trimEnd(), t("Delete")))
    await eachTask(rows, (tasks, id) => tasks.remove(id));
}

function firstOf(lines: string[], most = 10): string[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), t("and {0} more", lines.length - most)];
}

/** An input box has one line, so line breaks are shown as ⏎ and put back afterwards. */
async function editDescription({ project, task }: TaskRow): Promise<void> {
  const value = (task.description ?? "").replace(/\r?\n/g, "⏎");
  const edited = await askText({ prompt: t("Describe {0}", taskLabel(task)), value });
  if (edited === value) return;
  await project.manager.tasks.edit(task.id, { description: edited.replaceAll("⏎", "\n") });
}

async function chooseBlockers({ project, task }: TaskRow): Promise<void> {
  const waiting = project.manager.tasks.waitingFor(task.id);
  const items = project.tasks
    .filter(({ id }) => !waiting.includes(id))
    .map((other) => ({
      other,
      label: inertLabel(taskLabel(other)),
      picked: task.blocked_by.includes(other.id),
    }))
    .filter(
      ({ other, picked }) => other.id !== task.id && (picked || other.status !== "completed"),
    );
  const picked = await vscode.window.showQuickPick(items, {
    canPickMany: true,
    placeHolder: t("Choose the tasks that {0} waits for", taskLabel(task)),
  });
  if (picked)
    await project.manager.tasks.edit(task.id, { blockedBy: picked.map(({ other }) => other.id) });
}
