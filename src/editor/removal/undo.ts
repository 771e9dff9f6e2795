import type { RemovedWorktree } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { HandOver } from "../hand-over";
import type { WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";
import { showInfo } from "../ui/messages";
import { restoreWorktrees } from "./restore-flow";

export interface Removal {
  row: WorktreeRow;
  removed: RemovedWorktree;
  deletedBranch?: string | null;
}

interface UndoOffer {
  message: string;
  keys: (string | null)[];
}

export const undoAhead = new HandOver<UndoOffer>("undo");

export function undoOffer(removals: readonly Removal[], message = messageFor(removals)): UndoOffer {
  return { message, keys: removals.map(({ removed }) => removed.key) };
}

export async function offerUndo(editor: Editor, { message, keys }: UndoOffer): Promise<void> {
  if (!(await showInfo(message, t("Undo")))) return;
  await Promise.all(editor.model.projects.map((project) => project.refresh()));
  const rows = editor.model.rows.filter((it) => keys.includes(it.worktree.key) && !isLive(it));
  if (rows.length > 0) await editor.guarded(() => restoreWorktrees(editor, rows));
  else await showInfo(t("It is no longer in the trash."));
}

function messageFor(removals: readonly Removal[]): string {
  const [branch, ...more] = removals.flatMap(({ deletedBranch }) => deletedBranch ?? []);
  if (branch === undefined) return aboutWorktrees(removals);
  const deleted =
    more.length > 0
      ? t("Deleted {0} branches.", more.length + 1)
      : t('Deleted the branch "{0}".', branch);
  return `${aboutWorktrees(removals)} ${deleted}`;
}

function aboutWorktrees(removals: readonly Removal[]): string {
  const [only] = removals;
  if (!only || removals.length > 1) return t("Removed {0} worktrees.", removals.length);
  const [{ name }, { task }] = [only.removed, only.row];
  if (!task || task.status === "completed") return t('Removed "{0}".', name);
  return only.row.project.manager.tasks.get(task.id).status === "completed"
    ? t('Removed "{0}" and completed task #{1}.', name, task.id)
    : t('Removed "{0}". Task #{1} is pending again.', name, task.id);
}
