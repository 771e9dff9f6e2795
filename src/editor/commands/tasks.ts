import { userInfo } from "node:os";
import * as vscode from "vscode";
import type { Task, WorktreeManager } from "../../core/manager";
import { attemptEach, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { TaskRow } from "../model/project";
import { idOf, isLinked } from "../model/rows";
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
    attemptEach(
      rows,
      ({ task }) => `#${task.id}`,
      ({ project, task }) => act(project.manager.tasks, task.id),
    );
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
  onTasks(
    "claimTask",
    (task) => unfinished(task) && task.owner === null,
    async (rows) => {
      const owner = await askText({ prompt: t("Who takes it?"), value: userInfo().username });
      await each(async (tasks, id) => {
        const anyway = await askToGoAhead(tasks.obstacle(id, { owner }), t("Claim Anyway"));
        return withProgress(t("Claiming #{0}", id), (controls) =>
          tasks.claim(id, owner, anyway, controls),
        );
      })(rows);
    },
  );
  onTask(
    "bindTask",
    (task) => unfinished(task) && task.worktree === null,
    async ({ project, task }) => {
      const row = await chooseWorktree(model, [], {
        placeholder: t("Choose the worktree for {0}", taskLabel(task)),
        accepts: (it) => it.project === project && isLinked(it) && !it.task,
      });
      await project.manager.tasks.bind(task.id, idOf(row));
    },
  );
  onTasks(
    "deleteTask",
    (task) => task.worktree === null,
    async (rows) => {
      const question =
        rows.length === 1 ? t("Delete this task?") : t("Delete {0} tasks?", rows.length);
      const detail = rows
        .slice(0, 10)
        .map(({ task }) => taskLabel(task))
        .join("\n");
      if (await ask(question, detail, t("Delete")))
        await each((tasks, id) => tasks.remove(id))(rows);
    },
  );
}

/** An input box has one line, so line breaks are shown as ⏎ and put back afterwards. */
async function editDescription({ project, task }: TaskRow): Promise<void> {
  const value = (task.description ?? "").replace(/\r?\n/g, "⏎");
  const edited = await askText({ prompt: t("Describe {0}", taskLabel(task)), value });
  if (edited === value) return;
  await project.manager.tasks.edit(task.id, { description: edited.replaceAll("⏎", "\n") });
}

async function chooseBlockers({ project, task }: TaskRow): Promise<void> {
  const items = project.tasks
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
