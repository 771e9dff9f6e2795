import * as vscode from "vscode";
import type { Task } from "../../core/manager";
import { now, printable, shorten, t, type OperationKind } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { isUsable } from "../model/rows";

export const WARNING_ICON = new vscode.ThemeIcon(
  "warning",
  new vscode.ThemeColor("list.warningForeground"),
);

export function taskLabel(task: Task, length = 80): string {
  return `#${task.id} ${printable(shorten(task.subject, length))}`;
}

export function blockedLabel(blockers: readonly Task[]): string | false {
  return blockers.length > 0 && t("blocked by {0}", blockers.map(({ id }) => `#${id}`).join(", "));
}

/** What is being done to it or is wrong with it, and its changes where they can be read. */
export function stateLabel(row: WorktreeRow): string {
  return dotted(stateSymbols(row), healthLabel(row));
}

/** `●2 ↑1 ↓3`, empty when clean and level. What is not known shows as `…` or `?`, never as clean. */
function stateSymbols(row: WorktreeRow): string {
  if (!isUsable(row)) return "";
  const { files, divergence } = row;
  if (files === undefined) return "…";
  return [
    files === null ? "●?" : files.length > 0 && `●${files.length}`,
    divergence === null && "↑?",
    divergence?.ahead && `↑${divergence.ahead}`,
    divergence?.behind && `↓${divergence.behind}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The same in words, for tooltips and screen readers. */
export function stateSentences(row: WorktreeRow): string[] {
  if (!isUsable(row)) return [];
  const { files, divergence, worktree } = row;
  const sentences = [filesSentence(files)];
  const target = worktree.target ?? worktree.base?.ref ?? "";
  if (divergence === null) sentences.push(t("Its commits could not be counted"));
  else if (divergence && divergence.ahead + divergence.behind > 0) {
    sentences.push(t("{0} ahead of {1}, {2} behind", divergence.ahead, target, divergence.behind));
  }
  return sentences;
}

function filesSentence(files: WorktreeRow["files"]): string {
  if (files === undefined) return t("Checking for changes…");
  if (files === null) return t("Its changes could not be read");
  if (files.length === 0) return t("No uncommitted changes");
  return files.length === 1 ? t("1 changed file") : t("{0} changed files", files.length);
}

export function healthLabel({ worktree }: WorktreeRow): string | undefined {
  if (worktree.busy_with) return activityLabel(worktree.busy_with);
  return {
    ok: undefined,
    missing: t("folder missing"),
    broken: t("link broken"),
    partial: t("interrupted"),
  }[worktree.health];
}

function activityLabel(operation: OperationKind): string {
  return {
    create: t("creating…"),
    remove: t("removing…"),
    restore: t("restoring…"),
    move: t("moving…"),
    integrate: t("merging…"),
    update: t("updating…"),
    other: t("working…"),
  }[operation];
}

/** "3 days ago" or "in 30 days", in the editor's language. */
export function relativeTime(time: number): string {
  const seconds = time - now();
  const format = new Intl.RelativeTimeFormat(vscode.env.language, { numeric: "auto" });
  if (Math.abs(seconds) >= 86_400) return format.format(Math.round(seconds / 86_400), "day");
  if (Math.abs(seconds) >= 3600) return format.format(Math.round(seconds / 3600), "hour");
  if (Math.abs(seconds) >= 60) return format.format(Math.round(seconds / 60), "minute");
  return format.format(0, "second");
}

/** Joins the parts that are there. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** The first few, and how many more. */
export function someOf(texts: readonly string[], shown: number): string {
  const first = texts.slice(0, shown).join(", ");
  return texts.length > shown ? t("{0} and {1} more", first, texts.length - shown) : first;
}
