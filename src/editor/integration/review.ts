import { posix } from "node:path";
import * as vscode from "vscode";
import type { ChangedFile } from "../../core/manager";
import { toWtaskError } from "../../core/shared/errors";
import { printable, t } from "../../core/shared/text";
import type { Editor } from "../editor";
import { idOf, isUsable, type WorktreeRow } from "../model/rows";
import { chooseWorktrees } from "../ui/choose";
import { dotted } from "../ui/labels";
import { showInfo } from "../ui/messages";
import { nodeId } from "../views/tree";
import { CONFLICT_ICON, otherSide, someOf } from "./notes";
import { fileUri, revisionUri } from "./revisions";
import { changedFilesOf, checkOf } from "./tracker";

/** A longer list is of no use in a tree. */
const MAX_FILE_ROWS = 500;

export function addReviewCommands(editor: Editor): void {
  editor.command("review", async (...args) => {
    const [row] = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree to review"),
      accepts: isUsable,
      preferCurrent: true,
    });
    const { name } = row.worktree;
    const { base, files } = await row.project.manager.integration.changedFiles(idOf(row));
    if (files.length === 0) return void showInfo(t('"{0}" has no changes.', name));
    await showChanges(
      t("Changes in {0}", name),
      files,
      (path) => revisionUri(row, base, path),
      row,
    );
  });

  editor.command("compare", async (...args) => {
    const [row, selected] = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the first worktree to compare"),
      accepts: isUsable,
      preferCurrent: true,
    });
    const { name, path } = row.worktree;
    const [other] = await chooseWorktrees(editor.model, [selected], {
      placeholder: t("Choose the worktree to compare with {0}", name),
      accepts: (it) => isUsable(it) && it.project === row.project && it.worktree.path !== path,
    });
    const files = await row.project.manager.integration.compare(idOf(row), idOf(other));
    if (files.length === 0) {
      return void showInfo(t('"{0}" and "{1}" have the same files.', name, other.worktree.name));
    }
    await showChanges(
      `${name} ↔ ${other.worktree.name}`,
      files,
      (file) => fileUri(row, file),
      other,
    );
  });
}

async function showChanges(
  title: string,
  files: readonly ChangedFile[],
  before: (path: string) => vscode.Uri,
  after: WorktreeRow,
): Promise<void> {
  const submodules = files.filter(({ submodule }) => submodule).map(({ path }) => path);
  if (submodules.length > 0) {
    void showInfo(t("These submodules changed too, and are not shown: {0}", someOf(submodules, 5)));
  }
  const resources = files
    .filter(({ submodule }) => !submodule)
    .map(({ status, path, renamed_from }) => [
      fileUri(after, path),
      status === "added" ? undefined : before(renamed_from ?? path),
      status === "deleted" ? undefined : fileUri(after, path),
    ]);
  if (resources.length > 0)
    await vscode.commands.executeCommand("vscode.changes", printable(title), resources);
}

export async function changedFileItems(row: WorktreeRow): Promise<vscode.TreeItem[]> {
  try {
    const review = await changedFilesOf(row);
    if (!review) return [];
    const { base, files } = review;
    if (files.length === 0) return [new vscode.TreeItem(t("No changes"))];
    const rivals = rivalsByFile(row);
    const items = files
      .slice(0, MAX_FILE_ROWS)
      .map((file) => fileItem(row, base, file, rivals.get(file.path)));
    if (files.length <= MAX_FILE_ROWS) return items;
    const more = new vscode.TreeItem(t("and {0} more", files.length - MAX_FILE_ROWS));
    more.command = {
      command: "worktreeTasks.review",
      title: t("Review Changes"),
      arguments: [row.worktree.path],
    };
    return [...items, more];
  } catch (error) {
    const item = new vscode.TreeItem(t("Its changes could not be read"));
    item.tooltip = printable(toWtaskError(error).message);
    return [item];
  }
}

function rivalsByFile(row: WorktreeRow): Map<string, string[]> {
  const rivals = new Map<string, string[]>();
  for (const collision of checkOf(row)?.collisions ?? []) {
    const other = otherSide(row, collision);
    for (const file of collision.files) rivals.set(file, [...(rivals.get(file) ?? []), other]);
  }
  return rivals;
}

function fileItem(
  row: WorktreeRow,
  base: string,
  file: ChangedFile,
  rivals?: string[],
): vscode.TreeItem {
  const { status, path, renamed_from } = file;
  const { dir, base: name } = posix.parse(path);
  const change = {
    added: t("added"),
    deleted: t("deleted"),
    modified: t("modified"),
    renamed: t("renamed from {0}", renamed_from ?? ""),
  }[status];
  const conflict = rivals && t("conflicts with {0}", rivals.join(", "));

  const item = new vscode.TreeItem(printable(name));
  item.id = nodeId(row.project, "file", row.worktree.path, path);
  item.resourceUri = fileUri(row, path);
  item.iconPath = rivals
    ? CONFLICT_ICON
    : file.submodule
      ? vscode.ThemeIcon.Folder
      : vscode.ThemeIcon.File;
  item.description = printable(dotted(conflict, dir, change));
  item.tooltip = printable(dotted(path, change, conflict));
  item.accessibilityInformation = { label: item.tooltip };
  if (file.submodule) return item;
  const before = revisionUri(row, status === "added" ? null : base, renamed_from ?? path);
  const after = status === "deleted" ? revisionUri(row, null, path) : item.resourceUri;
  const title = printable(`${name} (${row.worktree.name})`);
  item.command = {
    command: "vscode.diff",
    title: t("Open Changes"),
    arguments: [before, after, title],
  };
  return item;
}
