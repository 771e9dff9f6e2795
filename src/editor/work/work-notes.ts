import * as vscode from "vscode";
import type { Task } from "../../core/manager";
import { linesOf, printable, shorten, t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";

/** Where working through the tasks stands with a task or a worktree. */
export function workNote({ work, needs_user }: Pick<Task, "work" | "needs_user">): RowNote | null {
  const underWay = (text: string): RowNote => ({ text, icon: new vscode.ThemeIcon("sync~spin") });
  switch (work) {
    case null:
      return null;
    case "preparing":
      return underWay(t("preparing"));
    case "agent":
      return underWay(t("agent at work"));
    case "verify":
      return underWay(t("verifying"));
    case "merge":
      return underWay(t("merging"));
    case "interrupted":
      return { text: t("paused"), tooltip: t("Work Through Tasks goes on where it stopped.") };
    case "needs_user":
      return {
        text: t("needs you"),
        tooltip: printable(shorten(linesOf(needs_user?.message ?? "").join(" "), 400)),
        icon: new vscode.ThemeIcon("bell-dot", new vscode.ThemeColor("list.warningForeground")),
        statusBar: "$(bell-dot)",
      };
  }
}

export function workNotes(row: WorktreeRow): RowNote[] {
  const { work, last_turn } = row.worktree;
  if (!isLive(row)) return [];
  // The agent's own note says that it is running.
  const note = work === "agent" ? null : workNote(row.worktree);
  return [...(note ? [note] : []), ...(last_turn || work ? [{ flags: ["agentLog"] }] : [])];
}
