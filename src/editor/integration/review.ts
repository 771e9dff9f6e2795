import type * as vscode from "vscode";
import type { ChangedFile } from "../../core/manager";
import { printable, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isUsable } from "../model/rows";
import { chooseWorktree, chooseWorktrees } from "../ui/choose";
import { someOf } from "../ui/labels";
import { showInfo } from "../ui/messages";
import { showDiffs, type Addressing } from "./multi-diff";
import { fileUri, revisionUri } from "./revisions";
import { withShortPath } from "./short-paths";

/** The paths of the worktrees that have been reviewed in this window. */
export const reviewed = new Set<string>();

export function addReviewCommands(editor: Editor): void {
  editor.command("review", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to review"),
      accepts: isUsable,
      preferCurrent: true,
    });
    const { name } = row.worktree;
    const { base, files } = await row.project.manager.integration.changedFiles(idOf(row));
    if (files.length === 0) return void showInfo(t('"{0}" has no changes.', name));
    reviewed.add(row.worktree.path);
    row.project.redraw();
    await showChanges(t("Changes in {0}", name), files, (path) => revisionUri(row, base, path), [
      row,
      row,
    ]);
  });

  editor.command("compare", async (...args) => {
    const [row, selected] = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the first worktree to compare"),
      accepts: isUsable,
      preferCurrent: true,
    });
    const { name, path } = row.worktree;
    const other = await chooseWorktree(editor.model, [selected], {
      placeholder: t("Choose the worktree to compare with {0}", name),
      accepts: (it) => isUsable(it) && it.project === row.project && it.worktree.path !== path,
    });
    const files = await row.project.manager.integration.compare(idOf(row), idOf(other));
    if (files.length === 0) {
      return void showInfo(t('"{0}" and "{1}" have the same files.', name, other.worktree.name));
    }
    await showChanges(`${name} ↔ ${other.worktree.name}`, files, (file) => fileUri(row, file), [
      row,
      other,
    ]);
  });
}

async function showChanges(
  title: string,
  files: readonly ChangedFile[],
  before: (path: string) => vscode.Uri,
  [from, after]: [WorktreeRow, WorktreeRow],
): Promise<void> {
  const submodules = files.filter(({ submodule }) => submodule).map(({ path }) => path);
  if (submodules.length > 0) {
    void showInfo(t("These submodules changed too, and are not shown: {0}", someOf(submodules, 5)));
  }
  const diffs = files
    .filter(({ submodule }) => !submodule)
    .map(({ status, path, renamed_from }) => ({
      file: fileUri(after, path),
      left: status === "added" ? undefined : before(renamed_from ?? path),
      right: status === "deleted" ? undefined : fileUri(after, path),
    }));
  // The window's own files stay real ones, which can be edited.
  const address: Addressing = (uri, side) =>
    from === after && after.current
      ? uri
      : withShortPath((side === "left" ? from : after).worktree.path, uri);
  if (diffs.length > 0) await showDiffs(printable(title), diffs, address);
}
