import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { isLinked } from "../model/rows";
import { chooseWorktrees } from "../ui/choose";
import { emptyTrash } from "./empty-trash";
import { closeLeftTerminals } from "./left-terminals";
import { attendWorktrees, otherWindowNotes } from "./presence";
import { removeWorktrees, resumeRemovals } from "./remove-flow";
import { isRestorable, restoreWorktrees } from "./restore-flow";
import { tendTrash, trashNotes } from "./trash";
import { offerUndo, undoAhead } from "./undo";

export function activateRemoval(editor: Editor): void {
  editor.command("remove", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktrees to remove"),
      accepts: isLinked,
      canPickMany: true,
    });
    await removeWorktrees(editor, rows, { stayIfKept: true });
  });
  editor.command("restore", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree to restore"),
      accepts: isRestorable,
    });
    await restoreWorktrees(editor, rows);
  });
  editor.command("emptyTrash", (...args) => emptyTrash(editor, args));

  editor.rowContributions.push({ notes: trashNotes }, { notes: otherWindowNotes });
  editor.model.forEachProject((project) => {
    attendWorktrees(editor, project);
    undoAhead.receive(editor, project, (offer) => offerUndo(editor, offer));
    resumeRemovals(editor, project);
    tendTrash(editor, project);
    closeLeftTerminals(editor, project);
  });
}
