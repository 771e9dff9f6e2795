import { posix } from "node:path";
import * as vscode from "vscode";
import type { ChangedFile } from "../../core/manager";
import { printable, t, toWtaskError } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { dotted, WARNING_ICON } from "../ui/labels";
import { nodeId } from "../views/tree";
import { otherSide, pathsInConflict } from "./notes";
import { changedFilesOf } from "./review-cache";
import { fileUri, revisionUri } from "./revisions";

/** A longer list is of no use in a tree. */
const MAX_FILE_ROWS = 500;

export async function changedFileItems(row: WorktreeRow): Promise<vscode.TreeItem[]> {
  try {
    const { base, files } = await changedFilesOf(row);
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
  for (const collision of row.worktree.conflicts ?? []) {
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
  const conflict = pathsInConflict(row).includes(path)
    ? t("in conflict")
    : rivals && t("conflicts with {0}", rivals.join(", "));

  const item = new vscode.TreeItem(printable(name));
  item.id = nodeId(row.project, "file", row.worktree.path, path);
  item.resourceUri = fileUri(row, path);
  item.iconPath = conflict
    ? WARNING_ICON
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
