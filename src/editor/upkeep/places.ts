import { basename, dirname, join, relative } from "node:path";
import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { cancelled } from "../../core/shared/errors";
import { canonical, isInside, samePath } from "../../core/shared/paths";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import { idOf, isLinked, isUsable, type WorktreeRow } from "../model/rows";
import { askText, chooseWorktrees } from "../ui/choose";
import { ask, showInfo, withProgress } from "../ui/messages";

/** Lock, Unlock, Rename and Move. */
export function addPlaceCommands(editor: Editor): void {
  const { model } = editor;
  const isMovable = (row: WorktreeRow): boolean => isLinked(row) && isUsable(row);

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
    const choice = { placeholder: t("Rename which worktree?"), accepts: isMovable };
    const [row] = await chooseWorktrees(model, args, choice);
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
    const choice = { placeholder: t("Move which worktree?"), accepts: isMovable };
    const [row] = await chooseWorktrees(model, args, choice);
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
  const within = (uri: vscode.Uri | undefined): string | undefined =>
    uri?.scheme === "file" && isInside(path, canonical(uri.fsPath))
      ? relative(path, canonical(uri.fsPath))
      : undefined;
  await saveFirst(name, (uri) => within(uri) !== undefined);
  // Worked out beforehand, while the links in these paths still resolve.
  const folders = (vscode.workspace.workspaceFolders ?? []).map((it) => ({
    ...it,
    part: within(it.uri),
  }));
  const workspacePart = within(vscode.workspace.workspaceFile);

  const moved = await withProgress(t('Moving "{0}"', name), work);
  if (samePath(moved.path, path) || folders.every(({ part }) => part === undefined)) return moved;
  const there = (part: string): vscode.Uri => vscode.Uri.file(join(moved.path, part));
  const reopened = vscode.workspace.workspaceFile ? workspacePart : folders[0]?.part;
  if (reopened === undefined) {
    const followed = folders.map(({ uri, part }) => ({
      uri: part === undefined ? uri : there(part),
    }));
    vscode.workspace.updateWorkspaceFolders(0, folders.length, ...followed);
  } else {
    const options = { forceReuseWindow: true };
    await vscode.commands.executeCommand("vscode.openFolder", there(reopened), options);
  }
  return moved;
}

/** Saved later, an editor would bring the old folder back. */
async function saveFirst(name: string, isWithin: (uri: vscode.Uri) => boolean): Promise<void> {
  const unsaved = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && isWithin(uri),
  );
  if (unsaved.length === 0) return;
  const files = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join("\n");
  if (!(await ask(t('Save the open files of "{0}" first?', name), files, t("Save and Continue")))) {
    throw cancelled();
  }
  for (const document of unsaved) if (!(await document.save())) throw cancelled();
}
