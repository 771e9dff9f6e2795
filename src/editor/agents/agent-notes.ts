import * as vscode from "vscode";
import type { Agent, Turn } from "../../core/manager";
import { t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";
import { FAILURE_ICON } from "../views/emphasis";

export function agentNotes(row: WorktreeRow): RowNote[] {
  const { agent, last_turn } = row.worktree;
  if (!agent || !isLive(row)) return [];
  const note = noteOf(agent);
  // A turn is recorded just after the agent's end. An earlier one was another run's.
  const isOfTurn = agent.state === "failed" && last_turn && last_turn.at >= agent.since;
  return [isOfTurn ? { ...note, ...causeOf(last_turn) } : note];
}

function causeOf({ agent, outcome, permissions }: Turn): Partial<RowNote> {
  if (outcome === "timed_out") {
    const text = t("{0} ran out of time", agent);
    return { text, tooltip: text };
  }
  if (outcome !== "needs_permission") return {};
  return {
    text: t("{0} needs a permission", agent),
    tooltip: t("{0} was not permitted: {1}", agent, permissions.join(", ")),
  };
}

function noteOf({ name, state, exit_code }: Agent): RowNote {
  const icon = (id: string, color: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
  switch (state) {
    case "running":
      return { text: t("{0} running", name), icon: icon("play-circle", "charts.green") };
    case "open":
      return {
        text: t("{0} open", name),
        tooltip: t("{0} is open in a terminal, and has not said whether it works or waits", name),
        icon: new vscode.ThemeIcon("terminal"),
      };
    case "waiting":
      return {
        text: t("waiting for you"),
        tooltip: t("{0} is waiting for you", name),
        icon: icon("bell-dot", "list.warningForeground"),
        statusBar: "$(bell-dot)",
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
        icon: FAILURE_ICON,
      };
  }
}
