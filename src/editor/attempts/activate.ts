import { t } from "../../core/shared";
import type { Editor, RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLive, isUsable } from "../model/rows";
import { chooseTasks, chooseWorktree } from "../ui/choose";
import { taskLabel } from "../ui/labels";
import { chooseAttempt, receiveUndoOfChoice } from "./choose";
import { compareAttempts } from "./compare";
import { startAttempts } from "./start";

export function activateAttempts(editor: Editor): void {
  const { model } = editor;
  editor.rowContributions.push({ notes: attemptNotes });
  model.forEachProject((project) => receiveUndoOfChoice(editor, project));

  editor.command("startAttempts", async (clicked) => {
    const [row] = await chooseTasks(model, [clicked], {
      placeholder: t("Choose the task to try several ways"),
      accepts: ({ task }) => task.status !== "completed" && task.worktree === null,
    });
    await startAttempts(editor, row);
  });

  editor.command("compareAttempts", async (clicked) => {
    const row = clicked as Partial<WorktreeRow> | undefined;
    if (row?.project && row.worktree?.attempt_of)
      return compareAttempts(editor, row.project, row.worktree.attempt_of);
    const [{ project, task }] = await chooseTasks(model, [clicked], {
      placeholder: t("Choose the task whose attempts to compare"),
      accepts: (it) => it.task.attempts.length > 0,
    });
    return compareAttempts(editor, project, task.id);
  });

  editor.command("chooseAttempt", async (...args) => {
    const row = await chooseWorktree(model, args, {
      placeholder: t("Choose the attempt to keep"),
      accepts: (it) => isUsable(it) && it.worktree.attempt_of !== null,
    });
    await chooseAttempt(editor, row);
  });
}

function attemptNotes(row: WorktreeRow): RowNote[] {
  const { attempt_of, task_id } = row.worktree;
  if (attempt_of === null || task_id !== null || !isLive(row)) return [];
  const task = row.project.tasks.find(({ id }) => id === attempt_of);
  if (!task) return [];
  return [
    {
      text: t("attempt at #{0}", task.id),
      tooltip: t("An attempt at {0}", taskLabel(task, 300)),
      flags: ["attempt"],
    },
  ];
}
