import type * as vscode from "vscode";
import type { Changes, Worktree, WorktreeManager } from "../core/manager";
import { changesOf } from "./model/rows";
import type { WorkspaceModel } from "./model/workspace-model";

/** What other extensions, the tests and the benchmark get from `activate`. */
export interface WorktreeTasksApi {
  readonly version: 1;
  /** Settles once the window's repositories are listed. */
  readonly ready: Promise<void>;
  readonly activationMs: number;
  readonly onDidChange: vscode.Event<void>;
  repositories(): RepositoryApi[];
  statusBarText(): string;
}

export interface RepositoryApi {
  manager: WorktreeManager;
  /** `changes` is undefined until it is known, and null if it could not be read. */
  rows(): { worktree: Worktree; changes: Changes | null | undefined }[];
}

export function createApi(
  model: WorkspaceModel,
  statusBar: vscode.StatusBarItem,
  activationMs: number,
): WorktreeTasksApi {
  return {
    version: 1,
    get ready() {
      return model.ready;
    },
    activationMs,
    onDidChange: model.onDidChange,
    repositories: () =>
      model.projects.map((project) => ({
        manager: project.manager,
        rows: () =>
          project.rows.map((row) => ({ worktree: row.worktree, changes: changesOf(row) })),
      })),
    statusBarText: () => statusBar.text,
  };
}
