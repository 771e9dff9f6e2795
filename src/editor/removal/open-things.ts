import { sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { UnsavedEditor } from "../../core/manager";
import { failed } from "../../core/shared/errors";
import { canonical } from "../../core/shared/paths";
import { t } from "../../core/shared/text";
import { isIn, pathIn } from "../model/folders";

// The editors and terminals that this window has in a worktree. `top` is the worktree's folder.

export function unsavedEditorsIn(top: string): UnsavedEditor[] {
  const pathOf = (uri: vscode.Uri): string =>
    pathIn(top, uri.with({ scheme: "file" }))?.replaceAll(sep, "/") ?? uri.path.replace(/.*\//, "");
  return [
    ...unsavedDocuments(top).map((it) => ({ path: pathOf(it.uri), text: it.getText() })),
    ...unsavedOthers(top).map((uri) => ({ path: pathOf(uri), text: null })),
  ];
}

/** The files of all unsaved editors, wherever they are. */
export function unsavedFiles(): string[] {
  const documents = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
  const tabs = allTabs().filter(({ isDirty }) => isDirty);
  return [...documents.map(({ uri }) => uri), ...tabs.map(uriOf)].flatMap((uri) =>
    uri?.scheme === "file" ? [canonical(uri.fsPath)] : [],
  );
}

/** Drops unsaved text, which has been put aside by now, and closes all that could write there. */
export async function closeAllIn(top: string): Promise<void> {
  for (const uri of unsavedOthers(top)) await vscode.workspace.save(uri);
  for (const document of unsavedDocuments(top)) {
    await vscode.window.showTextDocument(document);
    if (vscode.window.activeTextEditor?.document !== document) continue;
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
  const [stuck] = unsavedEditorsIn(top);
  if (stuck) throw failed("editor_stayed", t("{0} is still unsaved.", stuck.path));
  await closeSavedTabsIn(top);
  for (const terminal of vscode.window.terminals) {
    if (isIn(top, folderOf(terminal))) terminal.dispose();
  }
}

export async function closeSavedTabsIn(top: string): Promise<void> {
  const tabs = allTabs().filter((tab) => !tab.isDirty && isIn(top, uriOf(tab)));
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}

export async function terminalShells(): Promise<number[]> {
  // A terminal that has not started yet has no process, and would keep us waiting.
  const ids = vscode.window.terminals.map((it) => Promise.race([it.processId, sleep(300)]));
  return (await Promise.all(ids)).filter((id) => typeof id === "number");
}

function unsavedDocuments(top: string): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && goesWith(top, uri));
}

/** Notebooks and custom editors. */
function unsavedOthers(top: string): vscode.Uri[] {
  const texts = new Set(unsavedDocuments(top).map(({ uri }) => uri.toString()));
  return allTabs().flatMap((tab) => {
    const isText = tab.input instanceof vscode.TabInputText;
    const uri = tab.isDirty && !isText ? uriOf(tab) : undefined;
    return uri && goesWith(top, uri) && !texts.has(uri.toString()) ? [uri] : [];
  });
}

/** An untitled editor goes with the window, and the window with its last folder. */
function goesWith(top: string, uri: vscode.Uri): boolean {
  if (uri.scheme !== "untitled") return isIn(top, uri);
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.length > 0 && folders.every((folder) => isIn(top, folder.uri));
}

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

function uriOf({ input }: vscode.Tab): vscode.Uri | undefined {
  const { uri, modified } = (input ?? {}) as { uri?: vscode.Uri; modified?: vscode.Uri };
  return uri ?? modified;
}

function folderOf({ shellIntegration, creationOptions }: vscode.Terminal): vscode.Uri | undefined {
  const cwd = shellIntegration?.cwd ?? ("cwd" in creationOptions ? creationOptions.cwd : undefined);
  if (typeof cwd === "string") return vscode.Uri.file(cwd);
  const folders = vscode.workspace.workspaceFolders ?? [];
  return cwd ?? (folders.length === 1 ? folders[0]?.uri : undefined);
}
