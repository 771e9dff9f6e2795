import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { BoardPanel } from "./panel";

const VIEW_TYPE = "worktreeTasks.board";

export function activateBoard(editor: Editor): void {
  let open: vscode.WebviewPanel | undefined;
  const adopt = (panel: vscode.WebviewPanel): void => {
    open?.dispose();
    open = panel;
    const board = new BoardPanel(editor, panel);
    panel.onDidDispose(() => {
      open = undefined;
      board.dispose();
    });
  };
  editor.command("openBoard", () => {
    if (open) open.reveal();
    else
      adopt(vscode.window.createWebviewPanel(VIEW_TYPE, t("Task Board"), vscode.ViewColumn.Active));
  });
  editor.own(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel) => {
        adopt(panel);
        return Promise.resolve();
      },
    }),
  );
}
