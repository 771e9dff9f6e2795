import * as vscode from "vscode";
import { exists } from "../../core/system";
import type { Editor } from "../editor";
import { HandOver } from "../hand-over";
import type { Project, WorktreeRow } from "../model/project";
import { enterWorktree } from "../windows";
import { fileUri } from "./revisions";

interface Request {
  worktree: string;
  file: string | undefined;
}

const requests = new HandOver<Request>("resolve", "inside");

/** Opens a file that is in conflict, by default the first, in the worktree's own window. */
export async function resolveConflicts(
  editor: Editor,
  row: WorktreeRow,
  file?: string,
): Promise<void> {
  if (row.current) return openConflict(row, file);
  requests.send(editor, row, { worktree: row.worktree.path, file });
  await enterWorktree(editor, row.project, row.worktree);
}

/** Takes up what another window sent the user here for. */
export function receiveConflicts(editor: Editor, project: Project): void {
  requests.receive(editor, project, async ({ worktree, file }) => {
    const row = project.rowAt(worktree);
    if (row) await openConflict(row, file);
  });
}

/** The part of the built-in git extension's API that is used here. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): {
    openRepository(root: vscode.Uri): Promise<{ status(): Promise<void> } | null>;
  };
}

/** The merge editor belongs to the git extension; without that, the file shows its conflict markers. */
async function openConflict(row: WorktreeRow, wanted: string | undefined): Promise<void> {
  const [git, unresolved] = await Promise.all([
    vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate(),
    row.project.manager.integration.unresolvedFiles(row.worktree.path),
  ]);
  // In a window that has just opened, it may not have found the repository yet.
  const repository = git?.enabled ? await git.getAPI(1).openRepository(fileUri(row, "")) : null;
  // It has to know whether a merge or a rebase is under way.
  await repository?.status();
  await vscode.commands.executeCommand("workbench.view.scm");
  const conflict = unresolved.find(({ path }) => path === wanted) ?? unresolved[0];
  if (!conflict) return;
  const file = fileUri(row, conflict.path);
  // Whether a file that one side deleted should stay is decided in Source Control.
  if (repository && ["UU", "AA"].includes(conflict.states))
    await vscode.commands.executeCommand("git.openMergeEditor", file);
  else if (exists(file.fsPath)) await vscode.commands.executeCommand("vscode.open", file);
}
