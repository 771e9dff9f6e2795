import * as vscode from "vscode";
import { cancelled, t } from "../../core/shared";
import { isIn } from "../model/folders";
import type { WorktreeRow } from "../model/project";
import { someOf } from "./labels";
import { ask } from "./messages";

export function unsavedIn(
  rows: readonly WorktreeRow[],
): (vscode.TextDocument | vscode.NotebookDocument)[] {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  return [...textDocuments, ...notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && rows.some(({ worktree }) => isIn(worktree.path, uri)),
  );
}

/** Has the unsaved files and notebooks of these checkouts saved, or cancels the command. */
export async function saveFirst(rows: readonly WorktreeRow[]): Promise<void> {
  const unsaved = unsavedIn(rows);
  if (unsaved.length === 0) return;
  const names = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri));
  if (!(await ask(t("Save your changes first?"), someOf(names, 10), t("Save and Continue"))))
    throw cancelled();
  // The editor itself says why a file could not be saved.
  for (const document of unsaved) if (!(await document.save())) throw cancelled();
}
