import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { someOf } from "../ui/labels";
import { showWarning } from "../ui/messages";
import { buildsOn } from "../views/stack-notes";

export interface LeftChildren {
  message: string;
  paths: string[];
}

/** After a removal: who still builds on work that has not landed. */
export async function childrenLeftBy(removed: readonly WorktreeRow[]): Promise<LeftChildren[]> {
  const found: LeftChildren[] = [];
  for (const { project, worktree } of removed) {
    if (!project.rows.some((row) => buildsOn(row.worktree, worktree))) continue;
    // The rows may not know yet that it has just landed, or that a child has gone with it.
    const current = await project.manager.worktrees.list();
    const children = current.filter((it) => buildsOn(it, worktree));
    if (children.length === 0) continue;
    const names = someOf(
      children.map(({ name }) => name),
      5,
    );
    found.push({
      message: t('"{0}" has not landed, and these still build on it: {1}.', worktree.name, names),
      paths: children.map(({ path }) => path),
    });
  }
  return found;
}

export async function offerDetach({ message, paths }: LeftChildren): Promise<void> {
  if (!(await showWarning(message, t("Detach…")))) return;
  for (const path of paths) await vscode.commands.executeCommand("worktreeTasks.detach", path);
}
