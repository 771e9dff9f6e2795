import * as vscode from "vscode";
import type { Server } from "../../core/manager";
import { t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isWorkable } from "../model/rows";
import { FAILURE_ICON } from "../views/emphasis";

export function serverNotes(row: WorktreeRow): RowNote[] {
  const { servers } = row.worktree;
  if (servers.length === 0 || !isWorkable(row)) return [];
  const isServing = servers.some(({ state }) => state !== "stopped");
  return [{ flags: ["servable", ...(isServing ? ["serving"] : [])] }, ...servers.flatMap(noteOf)];
}

function noteOf({ name, state, url }: Server): RowNote[] {
  if (url) {
    const text = url.replace(/^http:\/\//, "");
    const icon = new vscode.ThemeIcon("globe");
    return [{ text, tooltip: t("{0} runs at {1}", name, url), icon, statusBar: "$(globe)" }];
  }
  if (state === "stopped") return [];
  if (state === "starting") return [{ text: t("{0} starting", name) }];
  return [{ text: t("{0} failed", name), icon: FAILURE_ICON }];
}
