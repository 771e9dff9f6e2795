import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import type { RemovedWorktree } from "../../core/manager";
import { readTextIfPresent, writeAtomically } from "../../core/shared/files";
import { t } from "../../core/shared/text";
import { now } from "../../core/shared/time";
import type { Editor } from "../editor";
import { foldersIn } from "../model/folders";
import type { Project } from "../model/project";
import type { WorktreeRow } from "../model/rows";
import { showInfo } from "../ui/messages";
import { isRestorable } from "./restore-flow";

export interface Removal {
  row: WorktreeRow;
  removed: RemovedWorktree;
  task: "complete" | "release";
}

interface UndoOffer {
  message: string;
  keys: (string | null)[];
  at: number;
}

/** An offer that no window has taken up by then is stale. */
const OFFER_SECONDS = 120;

export function undoOffer(removals: readonly Removal[], message = messageFor(removals)): UndoOffer {
  return { message, keys: removals.map(({ removed }) => removed.key), at: now() };
}

export async function offerUndo(editor: Editor, { message, keys }: UndoOffer): Promise<void> {
  if (!(await showInfo(message, t("Undo")))) return;
  await Promise.all(editor.model.projects.map((project) => project.refresh()));
  const rows = editor.model.rows.filter((it) => keys.includes(it.worktree.key) && isRestorable(it));
  if (rows.length > 0) await vscode.commands.executeCommand("worktreeTasks.restore", rows[0], rows);
  else await showInfo(t("It is no longer in the trash."));
}

/** For a window that is about to go: the offer appears where the user lands. */
export function sendUndoAhead(editor: Editor, offer: UndoOffer): void {
  const file = offerFile(editor);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, JSON.stringify(offer), { flush: false });
  } catch (error) {
    // The window must leave all the same, and the Removed group still offers Restore.
    editor.log.error(String(error));
  }
}

/** The user lands in a window that has just opened, or in one that gets the focus. */
export function receiveUndo(editor: Editor, project: Project): void {
  const receive = async (): Promise<void> => {
    const text = readTextIfPresent(offerFile(editor));
    if (text === null) return;
    const offer = JSON.parse(text) as UndoOffer;
    await project.refresh();
    const rows = project.rows.filter(({ worktree }) => offer.keys.includes(worktree.key));
    const isLeaving = rows.some(({ worktree }) => foldersIn(worktree.path).length > 0);
    const isStale = now() - offer.at > OFFER_SECONDS;
    if (!isStale && (rows.length === 0 || isLeaving)) return;
    rmSync(offerFile(editor));
    if (!isStale) await offerUndo(editor, offer);
  };
  // The event also fires when the user of a focused window merely becomes active or idle.
  let wasFocused = vscode.window.state.focused;
  project.own(
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && !wasFocused) editor.inBackground(receive());
      wasFocused = focused;
    }),
  );
  editor.inBackground(receive());
}

function messageFor(removals: readonly Removal[]): string {
  const [only] = removals;
  if (!only || removals.length > 1) return t("Removed {0} worktrees.", removals.length);
  const [{ name }, { task }] = [only.removed, only.row];
  if (!task || task.status === "completed") return t('Removed "{0}".', name);
  return only.task === "complete"
    ? t('Removed "{0}" and completed task #{1}.', name, task.id)
    : t('Removed "{0}". Task #{1} is pending again.', name, task.id);
}

function offerFile({ context }: Editor): string {
  return join(context.globalStorageUri.fsPath, "undo.json");
}
