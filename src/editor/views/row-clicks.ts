import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";

/**
 * VS Code keeps a command's arguments only until the row is redrawn, so a click just then is lost.
 * Hence each worktree gets a command of its own, which takes none.
 */
export class RowClicks {
  private readonly ids = new Map<string, string>();

  constructor(private readonly editor: Editor) {}

  opening(path: string): vscode.Command {
    return { command: this.ids.get(path) ?? this.register(path), title: t("Open") };
  }

  private register(path: string): string {
    // The underscore keeps it out of the list of keyboard shortcuts.
    const id = `_worktreeTasks.openRow.${this.ids.size}`;
    const open = (): unknown => vscode.commands.executeCommand("worktreeTasks.open", path);
    this.editor.own(vscode.commands.registerCommand(id, open));
    this.ids.set(path, id);
    return id;
  }
}
