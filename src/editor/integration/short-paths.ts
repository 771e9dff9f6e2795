import { relative } from "node:path";
import * as vscode from "vscode";
import { t } from "../../core/shared";
import { slashed } from "../../core/system";
import type { Editor } from "../editor";
import { isIn } from "../model/folders";
import { readOnlyFiles } from "./read-only-files";

// A review heads each file with its address, and VS Code shortens only those in the window's
// folders. So another worktree's file gets an address from that worktree's top, which leads to it.

const SCHEME = "worktree-review";

export function withShortPath(top: string, uri: vscode.Uri): vscode.Uri {
  const path = `/${slashed(relative(top, uri.fsPath))}`;
  return vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify({ of: uri.toString() }) });
}

/** What a short address stands for. Any other stays as it is. */
export function withFullPath(uri: vscode.Uri): vscode.Uri {
  if (uri.scheme !== SCHEME) return uri;
  return vscode.Uri.parse((JSON.parse(uri.query) as { of: string }).of);
}

export function serveShortPaths(editor: Editor): void {
  const { fs } = vscode.workspace;
  const changed = editor.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>());
  const provider = readOnlyFiles({
    readFile: (uri) => fs.readFile(withFullPath(uri)),
    stat: (uri) => fs.stat(withFullPath(uri)),
    onDidChangeFile: changed.event,
  });
  const isReadonly = new vscode.MarkdownString(t("To edit it, choose Open File in its header."));
  editor.own(
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
      isReadonly,
      isCaseSensitive: true,
    }),
  );

  const reload = (top: string): void => {
    const shown = vscode.workspace.textDocuments.filter(
      ({ uri }) => uri.scheme === SCHEME && isIn(top, withFullPath(uri)),
    );
    if (shown.length > 0)
      changed.fire(shown.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
  };
  editor.model.forEachProject((project) => project.own(project.onDidChangeFiles(reload)));
  editor.own(
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
      for (const tab of opened) editor.inBackground(openRealFile(tab));
    }),
  );
}

/** Open File in a header opens the short address. The real file takes its place. */
async function openRealFile(tab: vscode.Tab): Promise<void> {
  if (!(tab.input instanceof vscode.TabInputText) || tab.input.uri.scheme !== SCHEME) return;
  const { uri } = tab.input;
  const { selection } =
    vscode.window.visibleTextEditors.findLast(
      (it) => it.document.uri.toString() === uri.toString(),
    ) ?? {};
  const { group } = tab;
  await vscode.window.showTextDocument(withFullPath(uri), {
    viewColumn: group.viewColumn,
    selection,
  });
  // A preview has been replaced by now.
  if (group.tabs.includes(tab)) await vscode.window.tabGroups.close(tab, true);
}
