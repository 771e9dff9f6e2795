import * as vscode from "vscode";
import { hasErrorCode, t, toWtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import { isUsable, isWorkable } from "../model/rows";
import { chooseProject, chooseWorktree, chooseWorktrees } from "../ui/choose";
import { eachRow } from "../ui/each-row";
import { showInfo } from "../ui/messages";
import { askApproval } from "./approval";
import { createWorktree } from "./create-flow";
import { addInstallCommand } from "./install-packages";
import { askNameOrBranch } from "./name-or-branch";
import { warnOfOutsideFolders } from "./outside-folders";
import { runSetup, watchOwnSetup } from "./setup-flow";
import { setupNotes } from "./setup-notes";
import { openSetupTerminal } from "./setup-terminal";
import { pickStartPoint } from "./start-point";
import { provideVariables } from "./variables";

export function activateSetup(editor: Editor): void {
  const { model } = editor;
  editor.rowContributions.push({ notes: setupNotes });
  provideVariables(editor);
  addInstallCommand(editor);
  model.forEachProject((project) => watchOwnSetup(editor, project));
  model.forEachProject((project) => editor.inBackground(warnOfOutsideFolders(editor, project)));

  editor.command("create", async (...args) => {
    const project = await chooseProject(model, args);
    const start = await pickStartPoint(project);
    const names = (start.branch ?? start.pr) === undefined ? await askNameOrBranch(project) : {};
    await createWorktree(editor, project, { ...start, ...names }, { open: true });
  });

  editor.command("runSetup", async (...args) => {
    const rows = await chooseWorktrees(model, args, {
      placeholder: t("Choose the worktree to set up"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    await eachRow(rows, ({ project, worktree }) => runSetup(editor, project, worktree));
  });

  editor.command("showSetupOutput", async (...args) => {
    const { project, worktree } = await chooseWorktree(model, args, {
      placeholder: t("Choose the worktree whose setup to show"),
      accepts: (row) => isUsable(row) && row.worktree.setup !== null,
      preferCurrent: true,
    });
    editor.inBackground(openSetupTerminal(editor, project, worktree));
  });

  editor.command("approve", async (...args) => {
    const project = await chooseProject(model, args);
    if (project.manager.setup.pendingApproval()) await askApproval(project);
    else void showInfo(t("Nothing waits for your approval."));
  });

  editor.command("init", async (...args) => {
    const { setup } = (await chooseProject(model, args)).manager;
    const { path } = await setup.init().catch((error: unknown) => {
      if (!hasErrorCode(error, "config_exists")) throw error;
      return { path: String(toWtaskError(error).details.path) };
    });
    await vscode.window.showTextDocument(vscode.Uri.file(path));
  });
}
