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
import { emphasisOf, mostUrgentFirst } from "./emphasis";
import type { RowClicks } from "./row-clicks";
import { standingsOf } from "./standing";
import { nodeId, type TreeNode } from "./tree";

/** With a longer name, the side bar at its usual width has no room for the state. */
const NAME_LENGTH = 24;
const NAME_ENDING = 8;

export function worktreeNode(
  editor: Editor,
  clicks: RowClicks,
  row: WorktreeRow,
): TreeNode & WorktreeRow {
  const { worktree, project } = row;
  const notes = editor.notesOf(row);
  const facts = factsOf(row, notes);
  const emphasis = emphasisOf(standingsOf(project).columnOf(row), facts);
  const hasChanges = isUsable(row) && (!!row.files?.length || !!row.divergence?.ahead);
  const commits = hasChanges ? commitNotes(row) : [];
  const details = isLive(row) ? detailItems([...facts, ...commits]) : [];
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;

  const item = new vscode.TreeItem(
    titleOf(row) ?? printable(shortName(worktree.name)),
    hasChanges || details.length > 0 ? Collapsed : None,
  );
  item.id = nodeId(project, worktree.status, isLive(row) ? worktree.path : "", worktree.key ?? "");
  const lead = facts.find(({ text }) => text)?.text;
  item.description = printable(
    dotted(
      stateLabel(row),
      lead !== healthLabel(row) && lead,
      !lead && !titleOf(row) && isLive(row) && !isNamedAfterBranch(row) && branchLabel(row),
      row.current && t("this window"),
      row.deletedBranch && !worktree.trash && t("only its branch can be restored"),
    ),
  );
  const lines = describeWorktree(row, notes, emphasis.words);
  item.tooltip = [...lines, printable(worktree.path)].join("\n");
  item.accessibilityInformation = { label: lines.join(", ") };
  item.iconPath = emphasis.icon ?? plainIcon(row);
  item.resourceUri = emphasis.resourceUri;
  item.contextValue = flagsOf(row, notes).join(" ");
  if (isUsable(row) && !row.current) item.command = clicks.opening(worktree.path);

  const load = async (): Promise<TreeNode[]> => {
    const contributions = hasChanges ? editor.rowContributions : [];
    const items = contributions.map(async (it) => (await it.children?.(row)) ?? []);
    return [...details, ...(await Promise.all(items)).flat()].map((child) => ({ item: child }));
  };
  const version = [worktree.head, row.files, row.divergence, details];
  return { ...row, item, lazy: { load, version } };
}

/** The features' notes and the worktree's own, the most urgent first. */
export function factsOf(row: WorktreeRow, notes: readonly RowNote[]): RowNote[] {
  const { busy_with, locked } = row.worktree;
  const health = healthLabel(row);
  const icon = busy_with ? new vscode.ThemeIcon("loading~spin") : WARNING_ICON;
  const others = [
    ...commandsOf(row).map((text) => ({ text })),
    ...notes,
    ...unreadNotes(row),
    ...(locked ? [{ text: t("locked") }] : []),
  ];
  return [...(health ? [{ text: health, icon }] : []), ...mostUrgentFirst(others)];
}

/** A long title hides `●?`, and what is unknown must not look clean. */
function unreadNotes(row: WorktreeRow): RowNote[] {
  const [files, commits] = stateSentences(row);
  return [row.files === null && files, row.divergence === null && commits].flatMap((text) =>
    text ? [{ text, icon: WARNING_ICON }] : [],
  );
}

function commitNotes(row: WorktreeRow): RowNote[] {
  const [, text] = stateSentences(row);
  return text && row.divergence ? [{ text, icon: new vscode.ThemeIcon("git-commit") }] : [];
}

function detailItems(facts: readonly RowNote[]): vscode.TreeItem[] {
  return facts.flatMap(({ text, aside, tooltip, icon }) => {
    const label = text ?? aside;
    if (!label) return [];
    const item = new vscode.TreeItem(printable(label));
    item.iconPath = icon ?? new vscode.ThemeIcon("info");
    item.tooltip = (tooltip ?? label).split("\n").map(printable).join("\n");
    return [item];
  });
}

/** What the user calls the work, if that is not the worktree's name. */
function titleOf({ task, worktree, project }: WorktreeRow, length?: number): string | undefined {
  if (task) return taskLabel(task, length);
  const attempted =
    worktree.attempt_of && project.tasks.find((it) => it.id === worktree.attempt_of);
  const number = /-attempt-(\d+)$/.exec(worktree.name)?.[1];
  if (!attempted || !number) return undefined;
  return dotted(t("Attempt {0}", number), taskLabel(attempted, length));
}

/** All that is known about it, a fact to a line. */
export function describeWorktree(
  row: WorktreeRow,
  notes: readonly RowNote[],
  standing?: string,
): string[] {
  const { name, branch, base, closeout, status, locked, lock_reason, ephemeral, foreign } =
    row.worktree;
  const closed = status !== "active" && closeout;
  const title = titleOf(row, 300);
  return [
    title ?? name,
    standing,
    healthLabel(row),
    ...mostUrgentFirst(notes).flatMap((it) => (it.tooltip ?? it.text ?? it.aside)?.split("\n")),
    ...commandsOf(row),
    ...stateSentences(row),
    row.current && t("Open in this window"),
    title && t("Worktree: {0}", name),
    branch && base && base.ref !== branch ? t("{0}, from {1}", branch, base.ref) : branchLabel(row),
    locked && t("locked"),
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

function isNamedAfterBranch({ worktree: { name, branch } }: WorktreeRow): boolean {
  return `/${branch ?? ""}`.endsWith(`/${name}`);
}

function commandsOf({ worktree }: WorktreeRow): string[] {
  const commands = worktree.used_by.filter(({ kind }) => kind === "command");
  return commands.map(({ label }) => t("In use by {0}", label));
}

function plainIcon({ worktree, current }: WorktreeRow): vscode.ThemeIcon {
  if (current) return new vscode.ThemeIcon("target", new vscode.ThemeColor("charts.blue"));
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
