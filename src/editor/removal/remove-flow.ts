import type { Editor } from "../editor";
import { idOf, type WorktreeRow } from "../model/rows";

export interface RemoveChoices {
  reason?: string;
  /** What becomes of an unfinished task. */
  task?: "complete" | "release";
}

/** The one way that the editor removes worktrees. */
export async function removeWorktrees(
  editor: Editor,
  rows: readonly WorktreeRow[],
  choices: RemoveChoices = {},
): Promise<void> {
  for (const row of rows) await row.project.manager.removal.remove(idOf(row), choices);
  editor.log.info(`Removed ${rows.length}`);
}
