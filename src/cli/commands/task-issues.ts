import type { Task, TaskFields, WorktreeManager } from "../../core/manager";
import type { Session } from "../session";
import { agreesToIssue, isPersonReading } from "../strangers-text";

export async function addIssueTask(
  session: Session,
  manager: WorktreeManager,
  reference: string,
  fields: Partial<TaskFields>,
): Promise<Task> {
  const item = await manager.forge.lookUp(reference, session.controls());
  return offerIssueText(session, manager, await manager.forge.addIssueTask(item, fields));
}

/** Shows a person what the task keeps back from agents, and asks. Returns the task as it then is. */
export async function offerIssueText(
  session: Session,
  { forge }: WorktreeManager,
  task: Task,
): Promise<Task> {
  const held = forge.heldIssue(task.id);
  if (!held) return task;
  if (isPersonReading(session) && (await agreesToIssue(session, held)))
    return forge.agreeToIssue(task.id, held);
  session.note(
    `The issue's title and text are kept from agents. To read them and agree, run this in a terminal: wtask task show ${task.id}`,
  );
  return task;
}
