import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { isIn } from "../model/folders";
import type { Project } from "../model/project";
import { showWarning } from "../ui/messages";

const UNDERSTOOD = "outsideFoldersUnderstood";

/** In a window on a worktree's workspace file, says which of its folders are no copies. */
export async function warnOfOutsideFolders(
  { context: { workspaceState } }: Editor,
  { manager }: Project,
): Promise<void> {
  const file = vscode.workspace.workspaceFile;
  const top = manager.location.currentPath;
  if (!file || !top || !isIn(top, file)) return;
  const message = (await manager.worktrees.describeOutsideFolders(top, file.fsPath)).join(" ");
  if (message === "" || workspaceState.get(UNDERSTOOD) === message) return;
  if (await showWarning(message, t("Don't Show Again")))
    await workspaceState.update(UNDERSTOOD, message);
}
