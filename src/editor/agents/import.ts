import * as vscode from "vscode";
import { printable, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { chooseProject } from "../ui/choose";
import { showInfo, showWarning } from "../ui/messages";

export function addImport(editor: Editor): void {
  editor.command("import", async (...args) => {
    const { manager } = await chooseProject(editor.model, args);
    const { tasks, worktrees, events, skipped } = await manager.agents.importHarness();
    for (const { source, reason } of skipped) editor.log.warn(printable(`${source}: ${reason}`));
    editor.inBackground(tell(editor, [tasks, worktrees, events], skipped.length));
  });
  editor.model.forEachProject((project) => editor.inBackground(offerImport(editor, project)));
}

async function tell(editor: Editor, counts: number[], skipped: number): Promise<void> {
  if (skipped > 0) {
    const message = t(
      "Imported. Tasks: {0}, worktrees: {1}, events: {2}. Skipped: {3}.",
      ...counts,
      skipped,
    );
    if (await showWarning(message, t("Show What Was Skipped"))) editor.log.show();
  } else if (counts.some((count) => count > 0)) {
    await showInfo(t("Imported. Tasks: {0}, worktrees: {1}, events: {2}.", ...counts));
  } else {
    await showInfo(t("There is nothing new to import."));
  }
}

async function offerImport(editor: Editor, project: Project): Promise<void> {
  const { manager } = project;
  const { globalState } = editor.context;
  const declined = `agents.importDeclined:${manager.location.commonDir}`;
  if (globalState.get(declined) || manager.agents.countImportable() === 0) return;
  const [accept, decline] = [t("Import"), t("Don't Ask Again")];
  const answer = await showInfo(
    t("{0} has tasks in its .tasks folder. Import them? The files are only read.", project.name),
    accept,
    decline,
  );
  if (answer === accept) await vscode.commands.executeCommand("worktreeTasks.import", { project });
  if (answer === decline) await globalState.update(declined, true);
}
