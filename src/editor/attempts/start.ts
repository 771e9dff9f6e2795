import * as vscode from "vscode";
import type { TaskOutcome } from "../../core/manager";
import { cancelled, linesOf, t } from "../../core/shared";
import { chooseAgent } from "../agents/start-agent";
import type { Editor } from "../editor";
import type { Project, TaskRow } from "../model/project";
import { askApproval } from "../setup/approval";
import { inertLabel } from "../ui/inert-text";
import { taskLabel } from "../ui/labels";
import { showInfo, showWarning } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { startRun } from "../work/work-through";
import { compareAttempts } from "./compare";

/** Asks for the agents and the number, and makes the attempts in a run that outlives the window. */
export async function startAttempts(editor: Editor, { project, task }: TaskRow): Promise<void> {
  const { work, tasks } = project.manager;
  const obstacle = tasks.obstacle(task.id);
  if (obstacle) throw obstacle;
  await askApproval(project, t("Start Without Them"));
  const agents = await chooseAgents(editor, project);
  const least = Math.max(2, agents.length, task.attempts.length);
  const items = [0, 1, 2, 3].map((more) => ({
    label: t("{0} attempts", least + more),
    attempts: least + more,
  }));
  const { attempts } = await pickOne(items, t("How many attempts at {0}?", taskLabel(task)));
  const plan = work.plan({ ids: [task.id], agents, attempts });
  await startRun(editor, project, plan, async ([outcome]) => {
    if (outcome) await report(editor, project, outcome);
  });
}

async function chooseAgents(editor: Editor, project: Project): Promise<string[]> {
  const all = project.manager.agents.available();
  if (all.length < 2) return [await chooseAgent(editor, project)];
  const picked = await vscode.window.showQuickPick(
    all.map(({ name }) => ({ label: inertLabel(name), name })),
    { canPickMany: true, placeHolder: t("Choose the agents that take turns at the attempts") },
  );
  if (!picked?.length) throw cancelled();
  return picked.map(({ name }) => name);
}

async function report(editor: Editor, project: Project, task: TaskOutcome): Promise<void> {
  const { id, outcome, message, attempts } = task;
  // Without a message, the user has stopped the run or has chosen already.
  if (message === null) return;
  const show = outcome === "attempted" ? showInfo : showWarning;
  const buttons = attempts?.length ? [t("Compare Attempts")] : [];
  if (await show(`#${id}: ${linesOf(message)[0] ?? ""}`, ...buttons))
    await editor.guarded(() => compareAttempts(editor, project, id));
}
