import * as vscode from "vscode";
import { printable, shorten, t, translateStored } from "../../core/shared";
import type { Editor, RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLinked, isLive, isUsable } from "../model/rows";
import {
  dotted,
  healthLabel,
  relativeTime,
  stateLabel,
  stateSentences,
  taskLabel,
  WARNING_ICON,
} from "../ui/labels";
import { nodeId, type TreeNode } from "./tree";

/** With a longer name, the side bar at its usual width has no room for the state. */
const NAME_LENGTH = 24;
const NAME_ENDING = 8;

export function worktreeNode(editor: Editor, row: WorktreeRow): TreeNode & WorktreeRow {
  const { worktree, task, project } = row;
  const notes = editor.notesOf(row);
  const hasChanges = isUsable(row) && (!!row.files?.length || !!row.divergence?.ahead);
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;

  const item = new vscode.TreeItem(
    printable(shortName(worktree.name)),
    hasChanges ? Collapsed : None,
  );
  item.id = nodeId(project, worktree.status, isLive(row) ? worktree.path : "", worktree.key ?? "");
  // What needs attention comes first, as a narrow side bar cuts off the end.
  item.description = printable(
    dotted(
      stateLabel(row),
      ...usage(row),
      ...notes.map(({ text }) => text),
      task ? taskLabel(task) : isLive(row) && branchLabel(row),
      row.current && t("this window"),
      ...notes.map(({ aside }) => aside),
    ),
  );
  const lines = describeWorktree(row, notes);
  item.tooltip = [...lines, printable(worktree.path)].join("\n");
  item.accessibilityInformation = { label: lines.join(", ") };
  item.iconPath = iconOf(row, notes);
  item.contextValue = flagsOf(row, notes).join(" ");
  if (isUsable(row) && !row.current) {
    item.command = { command: "worktreeTasks.open", title: t("Open"), arguments: [worktree.path] };
  }

  const load = async (): Promise<TreeNode[]> => {
    const items = editor.rowContributions.map(async (it) => (await it.children?.(row)) ?? []);
    return (await Promise.all(items)).flat().map((child) => ({ item: child }));
  };
  return { ...row, item, lazy: { load, version: [worktree.head, row.files, row.divergence] } };
}

/** All that is known about it, a fact to a line. */
export function describeWorktree(row: WorktreeRow, notes: readonly RowNote[]): string[] {
  const { branch, base, closeout, status, lock_reason, ephemeral, foreign } = row.worktree;
  const closed = status !== "active" && closeout;
  return [
    row.worktree.name,
    row.task && taskLabel(row.task, 300),
    row.current && t("Open in this window"),
    healthLabel(row),
    branch && base && base.ref !== branch ? t("{0}, from {1}", branch, base.ref) : branchLabel(row),
    ...stateSentences(row),
    ...notes.flatMap(({ tooltip, text, aside }) => (tooltip ?? text ?? aside)?.split("\n")),
    ...usage(row),
    lock_reason,
    ephemeral && t("Temporary"),
    foreign && t("Made by another tool"),
    closed && status === "kept" && t("Kept {0}", relativeTime(closeout.at)),
    closed && status === "removed" && t("Removed {0}", relativeTime(closeout.at)),
    closed && closeout.reason && translateStored(closeout.reason),
  ].flatMap((line) => (line ? [printable(line)] : []));
}

/** The ending stays, as it is what tells `…-2` from its namesake. */
function shortName(name: string): string {
  if (name.length <= NAME_LENGTH) return name;
  const ending = Array.from(name).slice(-NAME_ENDING).join("");
  return shorten(name, NAME_LENGTH - NAME_ENDING) + ending;
}

function branchLabel({ worktree }: WorktreeRow): string {
  return worktree.branch ?? t("detached at {0}", worktree.head?.slice(0, 8) ?? "?");
}

function usage({ worktree }: WorktreeRow): string[] {
  const commands = worktree.used_by.filter(({ kind }) => kind === "command");
  return [
    ...commands.map(({ label }) => t("In use by {0}", label)),
    ...(worktree.locked ? [t("locked")] : []),
  ];
}

function iconOf(row: WorktreeRow, notes: readonly RowNote[]): vscode.ThemeIcon {
  const { worktree } = row;
  if (worktree.busy_with) return new vscode.ThemeIcon("loading~spin");
  if (worktree.health !== "ok") return WARNING_ICON;
  const noted = notes.find(({ icon }) => icon)?.icon;
  if (noted) return noted;
  if (row.current) return new vscode.ThemeIcon("check", new vscode.ThemeColor("charts.blue"));
  if (worktree.main) return new vscode.ThemeIcon("repo");
  if (worktree.locked) return new vscode.ThemeIcon("lock");
  const icons = { active: "git-branch", kept: "bookmark", removed: "trash" };
  return new vscode.ThemeIcon(icons[worktree.status]);
}

function flagsOf(row: WorktreeRow, notes: readonly RowNote[]): string[] {
  const { worktree } = row;
  const flags = {
    [worktree.status]: !worktree.main,
    linked: isLinked(row),
    usable: isUsable(row),
    elsewhere: isUsable(row) && !row.current,
    unhealthy: worktree.health !== "ok",
    locked: worktree.locked,
    unlocked: isLinked(row) && !worktree.locked,
    hasSetup: worktree.setup !== null,
    busy: worktree.used_by.some(({ kind }) => kind !== "window"),
  };
  const own = Object.keys(flags).filter((flag) => flags[flag]);
  return ["worktree", ...own, ...notes.flatMap((note) => note.flags ?? [])];
}
