import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { cancelled } from "../../core/shared/errors";
import { samePath } from "../../core/shared/paths";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import { foldersIn, pathIn, replaceFolders } from "../model/folders";
import { idOf, isLinked, isWorkable, type WorktreeRow } from "../model/rows";
import { closeSavedTabsIn } from "../removal/open-things";
import { chooseWorktree, chooseWorktrees } from "../ui/choose";
import { showInfo, withSpinner } from "../ui/messages";
import { askText } from "../ui/prompts";
import { saveFirst } from "../ui/save-first";

/** Lock, Unlock, Rename and Move. */
export function addPlaceCommands(editor: Editor): void {
  const { model } = editor;

  editor.command("lock", async (...args) => {
    const rows = await chooseWorktrees(model, args, {
      placeholder: t("Lock which worktree?"),
      accepts: (row) => isLinked(row) && !row.worktree.locked,
    });
    const prompt = t("A locked worktree cannot be removed, moved or pruned.");
    const reason = await askText({ prompt, placeHolder: t("Reason (optional)") });
    for (const row of rows) await row.project.manager.upkeep.lock(idOf(row), reason);
  });

  editor.command("unlock", async (...args) => {
    const rows = await chooseWorktrees(model, args, {
      placeholder: t("Unlock which worktree?"),
      accepts: (row) => isLinked(row) && row.worktree.locked,
    });
    for (const row of rows) await row.project.manager.upkeep.unlock(idOf(row));
  });

  editor.command("rename", async (...args) => {
    const choice = { placeholder: t("Rename which worktree?"), accepts: isWorkable };
    const row = await chooseWorktree(model, args, choice);
    const { upkeep } = row.project.manager;
    const { name } = row.worktree;
    const newName = await askText({
      prompt: t('New name for "{0}"', name),
      value: name,
      validateInput: (text) => upkeep.nameProblem(text.trim()),
    });
    if (newName.trim() === name) return;
    await relocate(row, () => upkeep.rename(idOf(row), newName.trim()));
  });

  editor.command("move", async (...args) => {
    const choice = { placeholder: t("Move which worktree?"), accepts: isWorkable };
    const row = await chooseWorktree(model, args, choice);
    const { name, path } = row.worktree;
    const parent = await askFolder(t('Move "{0}" into', name), t("Move Here"), dirname(path));
    const moved = await relocate(row, () =>
      row.project.manager.upkeep.move(idOf(row), join(parent, basename(path))),
    );
    editor.inBackground(showInfo(t('Moved "{0}" to {1}.', name, moved.path)));
  });
}

export async function askFolder(title: string, openLabel: string, near: string): Promise<string> {
  const [folder] =
    (await vscode.window.showOpenDialog({
      title,
      openLabel,
      defaultUri: vscode.Uri.file(near),
      canSelectFiles: false,
      canSelectFolders: true,
    })) ?? [];
  if (!folder) throw cancelled();
  return folder.fsPath;
}

async function relocate(row: WorktreeRow, work: () => Promise<Worktree>): Promise<Worktree> {
  const { name, path } = row.worktree;
  // Saved later, an editor would bring the old folder back.
  await saveFirst([row]);
  // Worked out beforehand, while the links in these paths still resolve.
  const parts = foldersIn(path).map((folder) => ({ folder, part: pathIn(path, folder.uri) ?? "" }));
  const { workspaceFile } = vscode.workspace;
  const reopened = workspaceFile ? pathIn(path, workspaceFile) : parts[0]?.part;

  const moved = await withSpinner(t('Moving "{0}"', name), work);
  if (samePath(moved.path, path)) return moved;
  await closeSavedTabsIn(path);
  const there = (part: string): vscode.Uri => vscode.Uri.file(join(moved.path, part));
  if (reopened !== undefined) {
    const options = { forceReuseWindow: true };
    await vscode.commands.executeCommand("vscode.openFolder", there(reopened), options);
  } else if (parts.length > 0) {
    replaceFolders(new Map(parts.map(({ folder, part }) => [folder, there(part)])));
  }
  return moved;
}
