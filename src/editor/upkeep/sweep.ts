import { t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { isLinked } from "../model/rows";
import { offerUndo } from "../removal/undo";

/** Removes the temporary worktrees that have long been idle and hold nothing, once per window. */
export function sweepAtStartUp(editor: Editor): void {
  editor.model.forEachProject((project) => {
    if (project.rows.some((row) => isLinked(row) && row.worktree.ephemeral)) {
      editor.inBackground(sweep(editor, project));
    }
  });
}

async function sweep(editor: Editor, project: Project): Promise<void> {
  const { removed } = await project.manager.upkeep.sweep();
  if (removed.length === 0) return;
  await project.afterCommand();
  const message =
    removed.length === 1
      ? t("Removed 1 temporary worktree that was idle and held nothing.")
      : t("Removed {0} temporary worktrees that were idle and held nothing.", removed.length);
  await offerUndo(editor, { message, keys: removed.map(({ key }) => key) });
}
