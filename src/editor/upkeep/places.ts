import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { cancelled, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isLinked, isWorkable } from "../model/rows";
import { saveOthersIn } from "../removal/open-things";
import { chooseWorktree, chooseWorktrees } from "../ui/choose";
import { eachRow } from "../ui/each-row";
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
    await eachRow(rows, (row) => row.project.manager.upkeep.lock(idOf(row), reason));
  });

  editor.command("unlock", async (...args) => {
    const rows = await chooseWorktrees(model, args, {
      placeholder: t("Unlock which worktree?"),
      accepts: (row) => isLinked(row) && row.worktree.locked,
    });
    await eachRow(rows, (row) => row.project.manager.upkeep.unlock(idOf(row)));
  });

  editor.command("rename", async (...args) => {
    const choice = { placeholder: t("Rename which worktree?"), accepts: isWorkable };
    const row = await chooseWorktree(model, args, choice);
    const { upkeep } = row.project.manager;
    const { name } = row.worktree;
    await upkeep.checkRelocatable(idOf(row), "rename");
    const newName = await askText({
      prompt: t('New name for "{0}"', name),
      value: name,
      validateInput: (text) =>
        text.trim() === name ? null : upkeep.renameProblem(idOf(row), text.trim()),
    });
    if (newName.trim() === name) return;
    await relocate(row, () => upkeep.rename(idOf(row), newName.trim()));
  });

  editor.command("move", async (...args) => {
    const choice = { placeholder: t("Move which worktree?"), accepts: isWorkable };
    const row = await chooseWorktree(model, args, choice);
    const { name, path } = row.worktree;
    await row.project.manager.upkeep.checkRelocatable(idOf(row), "move");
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

/** The window follows by itself, once the rows show the new place. */
async function relocate(row: WorktreeRow, work: () => Promise<Worktree>): Promise<Worktree> {
  const { name, path } = row.worktree;
  await saveFirst([row]);
  await saveOthersIn(path);
  return withSpinner(t('Moving "{0}"', name), work);
}
