import { sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { UnsavedEditor } from "../../core/manager";
import { failed, t } from "../../core/shared";
import { canonical } from "../../core/system";
import { isIn, pathIn } from "../model/folders";

// The editors and terminals that this window has in a worktree. `top` is the worktree's folder.

const unsavedSince = new WeakMap<vscode.TextDocument, number>();

export function unsavedEditorsIn(top: string): UnsavedEditor[] {
  const nameOf = (uri: vscode.Uri): Pick<UnsavedEditor, "path" | "untitled"> => {
    const inside = pathIn(top, uri.with({ scheme: "file" }))?.replaceAll(sep, "/");
    if (inside !== undefined || uri.scheme === "file") return { path: inside ?? uri.fsPath };
    return { path: uri.path.replace(/.*\//, ""), untitled: true };
  };
  return [
    ...unsavedDocuments(top).map((it) => ({
      ...nameOf(it.uri),
      text: it.getText(),
      language: it.languageId,
      since: unsavedSince.get(it),
    })),
    ...unsavedOthers(top).map((uri) => ({ ...nameOf(uri), text: null })),
  ];
}

/** The files of all unsaved editors, wherever they are. */
export function unsavedFiles(): string[] {
  const tabs = allTabs().filter(({ isDirty }) => isDirty);
  return [...dirtyDocuments().map(({ uri }) => uri), ...tabs.map(uriOf)].flatMap((uri) =>
    uri?.scheme === "file" ? [canonical(uri.fsPath)] : [],
  );
}

/** Drops unsaved text, which has been put aside by now, and closes all that could write there. */
export async function closeAllIn(top: string): Promise<void> {
  await saveOthersIn(top);
  await closeEditorsIn(top);
  for (const terminal of vscode.window.terminals) {
    if (isIn(top, folderOf(terminal))) terminal.dispose();
  }
}

export async function saveOthersIn(top: string): Promise<void> {
  for (const uri of unsavedOthers(top)) await vscode.workspace.save(uri);
  requireSaved(unsavedEditorsIn(top).filter(({ text }) => text === null));
}

/** Their unsaved text must be safe by now. */
export async function closeEditorsIn(top: string): Promise<void> {
  for (const document of unsavedDocuments(top)) {
    await vscode.window.showTextDocument(document);
    if (vscode.window.activeTextEditor?.document !== document) continue;
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
  requireSaved(unsavedEditorsIn(top));
  await closeSavedTabsIn(top);
}

function requireSaved([stuck]: UnsavedEditor[]): void {
  if (stuck) throw failed("editor_stayed", t("{0} is still unsaved.", stuck.path));
}

export async function closeSavedTabsIn(top: string): Promise<void> {
  const tabs = allTabs().filter((tab) => !tab.isDirty && isIn(top, uriOf(tab)));
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}

export async function terminalShells(): Promise<number[]> {
  const ids = await Promise.all(vscode.window.terminals.map(processOf));
  return ids.filter((id) => id !== undefined);
}

/** A terminal that has not started yet has no process, and would keep us waiting. */
export function processOf(terminal: vscode.Terminal): Promise<number | undefined> {
  return Promise.race([terminal.processId, sleep(300, undefined)]);
}

function dirtyDocuments(): vscode.TextDocument[] {
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty) unsavedSince.delete(document);
    else if (!unsavedSince.has(document)) unsavedSince.set(document, Date.now());
  }
  return vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
}

function unsavedDocuments(top: string): vscode.TextDocument[] {
  // A notebook's cell or a commit message is a document too, but no editor of its own.
  const tabs = new Set(allTabs().map((tab) => uriOf(tab)?.toString()));
  return dirtyDocuments().filter(
    ({ uri }) =>
      (["file", "untitled"].includes(uri.scheme) || tabs.has(uri.toString())) && goesWith(top, uri),
  );
}

/** Notebooks, custom editors, and files too large for extensions to read. */
export function unsavedOthers(top: string): vscode.Uri[] {
  const textsOf = (all: readonly vscode.TextDocument[]): string[] =>
    all.map(({ uri }) => uri.toString());
  const [known, dirty] = [textsOf(vscode.workspace.textDocuments), textsOf(dirtyDocuments())];
  return allTabs().flatMap((tab) => {
    const uri = tab.isDirty ? uriOf(tab) : undefined;
    // A tab learns a moment after its document that it was saved.
    const isText = (tab.input instanceof vscode.TabInputText ? known : dirty).includes(String(uri));
    return uri && goesWith(top, uri) && !isText ? [uri] : [];
  });
}

/** Every editor goes with the window, and the window with its workspace file or its last folder. */
function goesWith(top: string, uri: vscode.Uri): boolean {
  const { workspaceFolders = [], workspaceFile } = vscode.workspace;
  if (isIn(top, uri) || isIn(top, workspaceFile)) return true;
  return workspaceFolders.length > 0 && workspaceFolders.every((it) => isIn(top, it.uri));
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
