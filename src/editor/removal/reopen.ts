import * as vscode from "vscode";
import type { StrandedText } from "../../core/manager";
import type { Editor } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { isOwn, isUsable } from "../model/rows";

let reopening: Promise<unknown> = Promise.resolve();

/** Opens the unsaved text that was left behind when this window's worktrees changed their place. */
export function reopenOnArrival(editor: Editor, project: Project): void {
  const looked = new Set<string>();
  const look = (): void => {
    for (const row of project.rows.filter((it) => isOwn(it) && isUsable(it))) {
      if (!looked.has(row.worktree.path)) editor.inBackground(reopenText(row));
      looked.add(row.worktree.path);
    }
  };
  project.own(project.onDidChange(look));
  // Asked for a folder that is already open, the desktop only focuses that window.
  project.own(
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) looked.clear();
      look();
    }),
  );
  look();
}

/** One at a time, so that no text opens twice. */
export function reopenText({ project, worktree }: WorktreeRow): Promise<unknown> {
  const reopen = (): Promise<void> => project.manager.removal.reopenUnsaved(worktree.path, show);
  reopening = reopening.then(reopen, reopen);
  return reopening;
}

async function show({ file, text, language }: StrandedText): Promise<void> {
  const document =
    (file !== null && (await withText(file, text))) ||
    (await vscode.workspace.openTextDocument({ content: text, language }));
  await vscode.window.showTextDocument(document, { preview: false });
}

/** False if the file cannot take the text, or has other unsaved changes here. */
async function withText(file: string, text: string): Promise<vscode.TextDocument | false> {
  const document = await vscode.workspace.openTextDocument(file).then(undefined, () => undefined);
  if (!document) return false;
  if (document.getText() === text) return document;
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  return !document.isDirty && (await vscode.workspace.applyEdit(edit)) && document;
}
