import * as vscode from "vscode";
import type { WindowAttendance } from "../../core/manager";
import { t } from "../../core/shared";
import { exists, isInside } from "../../core/system";
import type { Editor, RowNote } from "../editor";
import { windowFolders } from "../model/folders";
import type { Project, WorktreeRow } from "../model/project";
import { isLinked } from "../model/rows";
import { leaveWorktree } from "../windows";
import { closeAllIn, terminalShells, unsavedEditorsIn, unsavedFiles } from "./open-things";

/** The folders that this window is itself removing. It must outlive their removal. */
const ownRemovals = new Set<string>();
const ownRemovalEnded = new vscode.EventEmitter<string>();

/** How long typed text may wait to be recorded. */
const NOTE_AFTER_MS = 300;

/** The worktrees that this window holds a lease on, by their folders. */
const attendedBy = new WeakMap<Project, Map<string, WindowAttendance>>();

export function otherWindowNotes(row: WorktreeRow): RowNote[] {
  if (row.current || !isLinked(row)) return [];
  const { used_by, path } = row.worktree;
  const windows = used_by.filter(({ kind }) => kind === "window").length;
  const own = attendedBy.get(row.project)?.has(path) ? 1 : 0;
  return windows > own ? [{ aside: t("open in another window") }] : [];
}

/** While `work` runs, this window answers for the worktree but does not leave it. */
export async function stayingThrough<T>(path: string, work: () => Promise<T>): Promise<T> {
  ownRemovals.add(path);
  try {
    return await work();
  } finally {
    ownRemovals.delete(path);
    ownRemovalEnded.fire(path);
  }
}

/** Lets removals reach this window for each worktree that it has a folder or an unsaved file in. */
export function attendWorktrees(editor: Editor, project: Project): void {
  const attended = new Map<string, WindowAttendance>();
  attendedBy.set(project, attended);
  const logged = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      editor.log.error(String(error));
    }
  };
  const release = (path: string): void => {
    logged(() => attended.get(path)?.noteUnsaved([]));
    attended.get(path)?.dispose();
    attended.delete(path);
  };
  let timer: NodeJS.Timeout | undefined;
  const note = (): void => {
    clearTimeout(timer);
    timer = undefined;
    for (const attendance of attended.values()) logged(() => attendance.noteUnsaved());
  };

  const attend = (row: WorktreeRow): WindowAttendance => {
    const { path } = row.worktree;
    return project.manager.removal.attend(path, {
      label: "a window",
      place: vscode.workspace.workspaceFile?.toString() ?? windowFolders().join("\0"),
      unsavedEditors: () => unsavedEditorsIn(path),
      shells: terminalShells,
      vacate: () => closeAllIn(path),
      onVacated: () => {
        if (!ownRemovals.has(path)) editor.inBackground(leaveWorktree(project.rowAt(path) ?? row));
      },
    });
  };

  const update = (): void => {
    const unsaved = unsavedFiles();
    const rows = project.rows.filter(
      (row) =>
        isLinked(row) && (row.current || unsaved.some((it) => isInside(row.worktree.path, it))),
    );
    for (const path of attended.keys()) {
      if (!rows.some(({ worktree }) => worktree.path === path)) release(path);
    }
    logged(() => {
      for (const row of rows) {
        const { path } = row.worktree;
        if (!attended.has(path) && exists(path)) attended.set(path, attend(row));
      }
    });
    note();
  };

  project.own(project.onDidChange(update));
  project.own(vscode.window.tabGroups.onDidChangeTabs(update));
  project.own(
    vscode.workspace.onDidChangeTextDocument(({ contentChanges, document }) => {
      // Without a change of content, it has become saved or unsaved.
      if (contentChanges.length === 0) update();
      else if (document.isDirty) timer ??= setTimeout(note, NOTE_AFTER_MS);
    }),
  );
  project.own(vscode.workspace.onDidCloseTextDocument(({ isUntitled }) => isUntitled && note()));
  // After a removal that failed, the window is still there and must be reachable again.
  project.own(
    ownRemovalEnded.event((path) => {
      release(path);
      update();
    }),
  );
  // The record stays when the window closes, as VS Code's own backup does.
  project.own({
    dispose: () => {
      if (timer) note();
      for (const attendance of attended.values()) attendance.dispose();
    },
  });
  update();
}
