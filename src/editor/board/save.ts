import { hasErrorCode, printable, t, toWtaskError } from "../../core/shared";
import type { Draft, TaskText, ToPage } from "../../webview/protocol";
import type { Task } from "../../core/manager";
import type { Editor } from "../editor";
import { chooseProject } from "../ui/choose";
import { nodeId } from "../views/tree";
import type { Subject } from "./actions";

export function textOf({ subject, description }: Task): TaskText {
  return { subject, description: description ?? "" };
}

/** Answers the form. `edited` is what its key stands for now. */
export async function saveDraft(editor: Editor, draft: Draft, edited?: Subject): Promise<ToPage> {
  try {
    return await (draft.key === null ? add(editor, draft) : edit(draft, edited));
  } catch (error) {
    const message = hasErrorCode(error, "cancelled") ? "" : toWtaskError(error).message;
    return { type: "refused", message: printable(message) };
  }
}

async function add(editor: Editor, { subject, description }: Draft): Promise<ToPage> {
  const project = await chooseProject(editor.model);
  const { id } = await project.manager.tasks.add({ subject: subject.trim(), description });
  await project.refresh();
  return { type: "saved", key: nodeId(project, id) };
}

/** Only what was typed over is saved, so that an agent's edit of the other field stays. */
async function edit(draft: Draft, edited?: Subject): Promise<ToPage> {
  if (!edited?.task) return { type: "refused", message: t("This task has been deleted.") };
  const { project, task } = edited;
  const current = textOf(project.manager.tasks.get(task.id));
  const fields = (["subject", "description"] as const).filter(
    (name) => draft[name] !== draft.before[name],
  );
  const only = (text: TaskText): Partial<TaskText> =>
    Object.fromEntries(fields.map((name) => [name, text[name]]));
  const clash = fields.find((name) => ![draft.before[name], draft[name]].includes(current[name]));
  if (clash) {
    const message = t("Someone has changed this task meanwhile. Save again to replace their text.");
    return { type: "refused", message, before: { ...draft.before, ...only(current) } };
  }
  await project.manager.tasks.edit(task.id, only({ ...draft, subject: draft.subject.trim() }));
  await project.refresh();
  return { type: "saved", key: nodeId(project, task.id) };
}
