import * as vscode from "vscode";
import type { Agent } from "../../core/manager";
import { t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";

export function agentNotes(row: WorktreeRow): RowNote[] {
  const { agent } = row.worktree;
  return agent && isLive(row) ? [noteOf(agent)] : [];
}

function noteOf({ name, state, exit_code }: Agent): RowNote {
  const icon = (id: string, color: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
  switch (state) {
    case "running":
      return { text: t("{0} running", name), icon: icon("play-circle", "charts.green") };
    case "waiting":
      return {
        text: t("waiting for you"),
        tooltip: t("{0} is waiting for you", name),
        icon: icon("bell-dot", "list.warningForeground"),
        statusBar: "$(bell-dot)",
        flags: ["waiting"],
      };
    case "finished":
      return { text: t("{0} finished", name) };
    case "stopped":
      return { text: t("{0} stopped", name) };
    case "failed":
      return {
        text: t("{0} failed", name),
        tooltip:
          exit_code === null
            ? t("{0} was killed, or could not start", name)
            : t("{0} failed with exit code {1}", name, exit_code),
        icon: icon("error", "list.errorForeground"),
      };
  }
}
