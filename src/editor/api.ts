import type * as vscode from "vscode";
import type { WorktreeState } from "../core/manager";
import { WorkspaceModel } from "./model/workspace-model";

/** What other extensions get from `activate`. Within one version it only gains fields. */
export interface WorktreeTasksApi {
  readonly version: 2;
  /** Settles once the window's repositories are listed. */
  readonly ready: Promise<void>;
  readonly onDidChange: vscode.Event<void>;
  /** Those of all the window's repositories, as `wtask list --all --status --json` gives them. */
  worktrees(): WorktreeState[];
  /** For a bug report or a measurement. */
  diagnostics(): { activationMs: number; statusBar: string };
}

export function createApi(
  model: WorkspaceModel,
  statusBar: vscode.StatusBarItem,
  activationMs: number,
): WorktreeTasksApi {
  return {
    version: 2,
    get ready() {
      return model.ready;
    },
    onDidChange: model.onDidChange,
    worktrees: () => structuredClone(model.rows.map(({ worktree }) => worktree)),
    diagnostics: () => ({ activationMs, statusBar: statusBar.text }),
  };
}
