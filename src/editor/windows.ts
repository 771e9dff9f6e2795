import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import * as vscode from "vscode";
import type { Starter, Worktree } from "../core/manager";
import { t } from "../core/shared";
import { canonical, isInside } from "../core/system";
import type { Editor } from "./editor";
import { foldersIn, isIn, replaceFolders, windowFolders } from "./model/folders";
import type { Project, WorktreeRow } from "./model/project";
import { sendTrustTip } from "./trust-tip";
import { showInfo, withProgress } from "./ui/messages";

export type OpenIn = "newWindow" | "thisWindow" | "workspace";

function defaultOpenIn(): OpenIn {
  return vscode.workspace.getConfiguration("worktreeTasks").get<OpenIn>("openIn") ?? "newWindow";
}

/** Records the visit, and opens the same subfolder or workspace file there that is open here. */
export async function enterWorktree(
  editor: Editor,
  project: Project,
  { path }: Pick<Worktree, "path">,
  openIn = defaultOpenIn(),
  starter?: Starter,
): Promise<void> {
  const worktree = await withProgress(t("Opening the worktree"), (controls) =>
    project.manager.worktrees.enter(path, placeOfWindow(project), starter, controls),
  );
  if (project.rowAt(path)?.current) {
    editor.inBackground(showInfo(t('"{0}" is already open in this window.', worktree.name)));
    return;
  }
  if (openIn === "workspace") {
    const folder = { uri: vscode.Uri.file(counterpart(project, path, folderOfWindow(project))) };
    vscode.workspace.updateWorkspaceFolders(
      vscode.workspace.workspaceFolders?.length ?? 0,
      0,
      folder,
    );
    return;
  }
  sendTrustTip(editor, project, worktree);
  await open(counterpart(project, path, placeOfWindow(project)), openIn);
}

/**
 * Takes this window out of the worktree, back to where the user came from.
 * It usually ends this extension host, so nothing may follow it.
 */
export async function leaveWorktree(row: WorktreeRow): Promise<void> {
  const { path } = row.worktree;
  const { workspaceFolders = [], workspaceFile } = vscode.workspace;
  const leaving = foldersIn(path);
  if (leaving.length === 0) return;
  if (leaving.length < workspaceFolders.length && !isIn(path, workspaceFile)) {
    replaceFolders(new Map(leaving.map((folder) => [folder, null])));
    return;
  }

  const origin = originOf(row);
  if (!origin) {
    await vscode.commands.executeCommand("workbench.action.closeFolder");
  } else if (vscode.env.uiKind === vscode.UIKind.Web) {
    // A browser tab can neither focus another nor close itself.
    await open(origin, "thisWindow");
  } else {
    // Asked for a folder that is already open, the desktop focuses that window.
    await open(origin, "newWindow");
    await vscode.commands.executeCommand("workbench.action.closeWindow");
  }
}

/** The folder or workspace file that Exit goes back to. */
function originOf({ worktree, project }: WorktreeRow): string | undefined {
  const { mainPath } = project.manager.location;
  const inMain = mainPath && counterpart(project, mainPath, placeOfWindow(project));
  return [worktree.origin, inMain].find(
    (place): place is string =>
      !!place && existsSync(place) && !isInside(worktree.path, canonical(place)),
  );
}

function placeOfWindow(project: Project): string {
  const file = vscode.workspace.workspaceFile;
  return file?.scheme === "file" ? file.fsPath : folderOfWindow(project);
}

function folderOfWindow({ manager }: Project): string {
  const { openedFrom } = manager.location;
  // As the user opened it: through a link it is another window to VS Code.
  return windowFolders().find((folder) => isInside(canonical(folder), openedFrom)) ?? openedFrom;
}

/** The same place in another checkout, or its top if it has none. */
function counterpart(project: Project, checkout: string, place: string): string {
  const top = project.manager.location.currentPath;
  const inside = [place, folderOfWindow(project)]
    .map(canonical)
    .filter((it) => top && isInside(top, it));
  return inside.map((it) => join(checkout, relative(top ?? "", it))).find(existsSync) ?? checkout;
}

async function open(place: string, openIn: OpenIn): Promise<void> {
  const options = openIn === "newWindow" ? { forceNewWindow: true } : { forceReuseWindow: true };
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(place), options);
}
