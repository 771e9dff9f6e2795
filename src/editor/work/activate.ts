import * as vscode from "vscode";
import { AGENT_LOG, t } from "../../core/shared";
import { openWtaskTerminal } from "../agents/terminals";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { isLive } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { withSpinner } from "../ui/messages";
import { workNotes } from "./work-notes";
import { workThrough } from "./work-through";

export function activateWork(editor: Editor): void {
  const { model } = editor;
  editor.rowContributions.push({ notes: workNotes });
  editor.command("workThrough", (...args) => workThrough(editor, args));
  // The view's button is given the focused row, although it means all tasks.
  editor.command("workThroughAll", () => workThrough(editor, []));
  editor.command("stopWork", () =>
    withSpinner(t("Stopping"), () =>
      Promise.all(model.projects.filter(hasRun).map(({ manager }) => manager.work.stop())),
    ),
  );
  editor.command("showAgentOutput", (...args) => showAgentOutput(editor, args));

  let published = false;
  const publish = (): void => {
    if (published === model.projects.some(hasRun)) return;
    published = !published;
    void vscode.commands.executeCommand("setContext", "worktreeTasks.working", published);
  };
  editor.own(model.onDidChange(publish));
}

export function hasRun({ tasks }: Project): boolean {
  return tasks.some(({ work }) => work !== null && work !== "needs_user" && work !== "interrupted");
}

async function showAgentOutput(editor: Editor, args: unknown[]): Promise<void> {
  const { project, worktree } = await chooseWorktree(editor.model, args, {
    placeholder: t("Choose the worktree whose agent's output to show"),
    accepts: (row) => isLive(row) && (row.worktree.last_turn ?? row.worktree.work) !== null,
  });
  const { mainPath, commonDir } = project.manager.location;
  openWtaskTerminal(project, {
    name: t("Output: {0}", worktree.name),
    icon: "output",
    // Inside the worktree, it would count as a process that a removal disturbs.
    cwd: mainPath ?? commonDir,
    worktree: worktree.path,
    args: ["logs", "--follow", "--lines=2000", `--server=${AGENT_LOG}`, "--", worktree.path],
  }).show();
}
