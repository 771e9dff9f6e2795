import * as vscode from "vscode";

export function readOnlyFiles(
  reading: Pick<vscode.FileSystemProvider, "readFile" | "stat" | "onDidChangeFile">,
): vscode.FileSystemProvider {
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions();
  };
  return {
    ...reading,
    watch: () => new vscode.Disposable(() => undefined),
    readDirectory: refuse,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
}
