import { join } from "node:path";
import * as vscode from "vscode";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { readOnlyFiles } from "./read-only-files";

const SCHEME = "worktree-tasks";

interface Revision {
  repository: string;
  /** Null for an empty file. */
  commit: string | null;
  path: string;
}

export function fileUri({ worktree }: WorktreeRow, path: string): vscode.Uri {
  return vscode.Uri.file(join(worktree.path, path));
}

/** A file as a commit has it, for one side of a diff. Without a commit, an empty file. */
export function revisionUri(row: WorktreeRow, commit: string | null, path: string): vscode.Uri {
  const revision: Revision = { repository: row.project.manager.location.commonDir, commit, path };
  return fileUri(row, path).with({ scheme: SCHEME, query: JSON.stringify(revision) });
}

/** Null for a file on the disk, and undefined for anything that is neither that nor a commit's. */
export function commitOf({ scheme, query }: vscode.Uri): string | null | undefined {
  if (scheme === "file") return null;
  if (scheme !== SCHEME) return undefined;
  return (JSON.parse(query) as Partial<Revision>).commit ?? undefined;
}

/** A line of text under a file's name. */
export function noteUri(file: vscode.Uri, note: string): vscode.Uri {
  return file.with({ scheme: SCHEME, query: JSON.stringify({ note }) });
}

/** As a file system rather than as text, so that images and other encodings open too. */
export function serveRevisions(editor: Editor): void {
  const readFile = async (uri: vscode.Uri): Promise<Uint8Array> => {
    const wanted = JSON.parse(uri.query) as Revision | { note: string };
    if ("note" in wanted) return Buffer.from(wanted.note);
    const { repository, commit, path } = wanted;
    // A restored window asks for its editors before the repositories are open.
    await editor.model.ready;
    const project = editor.model.projects.find(
      ({ manager }) => manager.location.commonDir === repository,
    );
    if (!project) throw vscode.FileSystemError.FileNotFound(uri);
    const content = commit === null ? null : await project.manager.integration.fileAt(commit, path);
    return content ?? new Uint8Array();
  };
  const provider = readOnlyFiles({
    readFile,
    stat: async (uri) => ({
      type: vscode.FileType.File,
      ctime: 0,
      mtime: 0,
      size: (await readFile(uri)).length,
    }),
    onDidChangeFile: editor.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>()).event,
  });
  editor.own(
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
      isReadonly: true,
      isCaseSensitive: true,
    }),
  );
}
