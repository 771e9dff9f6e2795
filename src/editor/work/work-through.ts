import * as vscode from "vscode";
import type { TaskOutcome, WorkPlan } from "../../core/manager";
import { cancelled, linesOf, t } from "../../core/shared";
import { chooseAgent } from "../agents/start-agent";
import type { Editor } from "../editor";
import type { Project, TaskRow } from "../model/project";
import { askApproval } from "../setup/approval";
import { chooseProject, chooseTasks } from "../ui/choose";
import { reportError } from "../ui/errors";
import { ask, showInfo, showWarning } from "../ui/messages";
import { pickOne } from "../ui/prompts";

/** On rows it takes those tasks, and otherwise all that are pending. */
export async function workThrough(editor: Editor, args: unknown[]): Promise<void> {
  const onRows = (args[0] as Partial<TaskRow> | undefined)?.kind === "task";
  const choice = {
    placeholder: t("Choose the tasks to work through"),
    accepts: ({ task }: TaskRow) => task.status !== "completed",
  };
  const rows = onRows ? await chooseTasks(editor.model, args, choice) : [];
  const project = await chooseProject(editor.model, rows);
  const { work } = project.manager;
  const ids = rows.flatMap((row) => (row.project === project ? row.task.id : []));
  await askApproval(project, t("Start Without Them"));
  const plan = work.plan({ ids, agent: await chooseAgent(editor, project) });
  if (plan.ids.length === 0) {
    void showInfo(t("No task is pending. To try one again, start this from its row."));
    return;
  }
  const integrate = await askWhetherToMerge(plan);
  await startRun(editor, project, { ...plan, integrate }, (tasks) => report(project, tasks));
}

/** Returns once the run has been started. `onEnd` is called if this window is still open then. */
export async function startRun(
  editor: Editor,
  { manager: { work } }: Project,
  plan: WorkPlan,
  onEnd: (tasks: TaskOutcome[]) => Promise<void>,
): Promise<void> {
  const notice = work.notice();
  if (notice && !(await ask(t("Let an agent work unattended?"), notice, t("Start"))))
    throw cancelled();
  work.markNoticed();
  work.runDetached(plan).then(
    (tasks) => editor.inBackground(onEnd(tasks)),
    (error: unknown) => reportError(editor.log, error),
  );
}

async function askWhetherToMerge({ ids, agent, verifies }: WorkPlan): Promise<boolean> {
  const items = [
    {
      label: t("Keep for Review"),
      description: t("Each task's work stays in its worktree"),
      integrate: false,
    },
    {
      label: t("Merge When Done"),
      description: verifies
        ? t("Each task is merged once it has passed Verify")
        : t("No verify commands are configured, so nothing checks the work"),
      integrate: true,
    },
  ];
  const tasks = ids.length === 1 ? `#${ids.join()}` : t("{0} tasks", ids.length);
  const question = t("{0} will work through {1}. What should become of the work?", agent, tasks);
  return (await pickOne(items, question)).integrate;
}

async function report(project: Project, tasks: readonly TaskOutcome[]): Promise<void> {
  await project.refresh();
  const completed = tasks.filter(({ outcome }) => outcome === "completed").length;
  const left = tasks.filter(({ message }) => message !== null);
  const blocked = tasks.filter(({ outcome }) => outcome === "blocked").map(({ id }) => `#${id}`);
  const sentences = [
    t("{0} of {1} tasks completed.", completed, tasks.length),
    ...left.slice(0, 3).map(({ id, message }) => `#${id}: ${linesOf(message ?? "")[0] ?? ""}`),
    ...(left.length > 3 ? [t("{0} more need you.", left.length - 3)] : []),
    ...(blocked.length > 0 ? [t("Still blocked: {0}.", blocked.join(", "))] : []),
  ];
  const show = left.length > 0 ? showWarning : showInfo;
  if (await show(sentences.join(" "), t("Show Tasks")))
    await vscode.commands.executeCommand("worktreeTasks.tasks.focus");
}
