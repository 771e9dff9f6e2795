import * as vscode from "vscode";
import type { RestoredWorktree } from "../../core/manager";
import { toWtaskError } from "../../core/shared/errors";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import { idOf, isLive, type WorktreeRow } from "../model/rows";
import { showInfo, withSpinner } from "../ui/messages";
import { askText } from "../ui/prompts";

export function isRestorable(row: WorktreeRow): boolean {
  const { trash } = row.worktree;
  return !isLive(row) && trash !== null && trash.state !== "deleting";
}

export async function restoreWorktrees(
  editor: Editor,
  rows: readonly WorktreeRow[],
): Promise<void> {
  const restored: RestoredWorktree[] = [];
  for (const row of rows) restored.push(await restoreOne(row));
  editor.inBackground(announce(rows, restored));
}

async function restoreOne(row: WorktreeRow, as?: string): Promise<RestoredWorktree> {
  try {
    return await withSpinner(t('Restoring "{0}"', row.worktree.name), () =>
      row.project.manager.removal.restore(idOf(row), { as }),
    );
  } catch (thrown) {
    const { code, message, details } = toWtaskError(thrown);
    const value = code === "invalid_name" ? as : details.suggestion;
    if (typeof value !== "string") throw thrown;
    const title = t('Restore "{0}" Under Another Name', row.worktree.name);
    return restoreOne(row, (await askText({ title, prompt: message, value })).trim());
  }
}

async function announce(rows: readonly WorktreeRow[], restored: RestoredWorktree[]): Promise<void> {
  const [open, setUp] = [t("Open"), t("Run Setup")];
  const only = restored.length === 1 ? restored[0] : undefined;
  const bare = restored.filter(({ shed }) => shed.length > 0);
  const sentences = [
    only ? t('Restored "{0}".', only.name) : t("Restored {0} worktrees.", restored.length),
    ...restored.flatMap(({ name, branch }, index) => {
      const old = rows[index]?.worktree.branch;
      return branch && old && branch !== old
        ? [t('"{0}" is now on {1}, as {2} has moved or is in use.', name, branch, old)]
        : [];
    }),
    ...(bare.length > 0 ? [t("Installed packages and caches were not kept.")] : []),
  ];
  const buttons = [...(only?.health === "ok" ? [open] : []), ...(bare.length > 0 ? [setUp] : [])];
  const chosen = await showInfo(sentences.join(" "), ...buttons);
  if (chosen === open) await vscode.commands.executeCommand("worktreeTasks.open", only?.path);
  for (const { path } of chosen === setUp ? bare : []) {
    await vscode.commands.executeCommand("worktreeTasks.runSetup", path);
  }
}
