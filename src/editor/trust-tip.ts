import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Worktree } from "../core/manager";
import { t } from "../core/shared";
import type { Editor } from "./editor";
import { HandOver } from "./hand-over";
import type { Project } from "./model/project";
import { showInfo } from "./ui/messages";

const EXPLAINED = "trustExplained";

/** Holds the folder to trust. A window in Restricted Mode cannot work that out, as it runs no git. */
const tipAhead = new HandOver<string>("trust", "inside");

/** For the window that is about to open on the worktree. */
export function sendTrustTip(editor: Editor, project: Project, worktree: Worktree): void {
  const trustIsOn = vscode.workspace.getConfiguration("security.workspace.trust").get("enabled");
  if (!trustIsOn || editor.context.globalState.get(EXPLAINED)) return;
  // Any other parent may hold strangers' code, as that of pull requests does.
  if (project.manager.worktrees.isInRoot(worktree.path))
    tipAhead.send(editor, { project, worktree }, dirname(worktree.path));
}

/** Says once how to trust all worktrees, in the first that opens in Restricted Mode. */
export function showTrustTip(editor: Editor): void {
  if (vscode.workspace.isTrusted) return;
  tipAhead.receiveOnOpening(editor, async (root) => {
    void editor.context.globalState.update(EXPLAINED, true);
    const message = t(
      "This worktree opened in Restricted Mode. Trust its parent folder {0} once, and every later worktree is covered.",
      root,
    );
    // Without a button, a notification shows only its first line.
    if (await showInfo(message, t("Manage Workspace Trust")))
      await vscode.commands.executeCommand("workbench.trust.manage");
  });
}
