import { relative } from "node:path";
import * as vscode from "vscode";
import { canonical, isInside } from "../../core/system";

export function windowFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === "file")
    .map(({ uri }) => uri.fsPath);
}

/** Whether it lies in the checkout at `top`, however VS Code spells its path. */
export function isIn(top: string, uri: vscode.Uri | undefined): boolean {
  return uri?.scheme === "file" && uri.path !== "" && isInside(top, canonical(uri.fsPath));
}

/** Its path from `top`, or undefined if it lies elsewhere. */
export function pathIn(top: string, uri: vscode.Uri | undefined): string | undefined {
  return uri && isIn(top, uri) ? relative(top, canonical(uri.fsPath)) : undefined;
}

export function foldersIn(top: string): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => isIn(top, uri));
}

/**
 * Gives each of these workspace folders a new place, or with null takes it out. VS Code allows one
 * change at a time and rewrites what it spans in the workspace file, so it spans as little as it can.
 */
export function replaceFolders(
  places: ReadonlyMap<vscode.WorkspaceFolder, vscode.Uri | null>,
): void {
  const byIndex = new Map([...places].map(([{ index }, uri]) => [index, uri]));
  const [first, last] = [Math.min(...byIndex.keys()), Math.max(...byIndex.keys())];
  const spanned = (vscode.workspace.workspaceFolders ?? []).slice(first, last + 1);
  const replacements = spanned.flatMap((folder) => {
    const uri = byIndex.get(folder.index);
    if (uri === undefined) return [folder];
    return uri ? [{ uri }] : [];
  });
  vscode.workspace.updateWorkspaceFolders(first, spanned.length, ...replacements);
}
