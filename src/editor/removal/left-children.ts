import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { someOf } from "../ui/labels";
import { showWarning } from "../ui/messages";
import { buildsOn } from "../views/stack-notes";

/** After a removal: who still builds on work that has not landed. */
export async function tellOfChildren({ project, worktree }: WorktreeRow): Promise<void> {
  if (!project.rows.some((row) => buildsOn(row.worktree, worktree))) return;
  // The rows may not know yet that it has just landed, or that a child has gone with it.
  const children = (await project.manager.worktrees.list()).filter((it) => buildsOn(it, worktree));
  if (children.length === 0) return;
  const message = t(
    'The work of "{0}" has not landed, and these still build on it: {1}. Restore it, or detach them.',
    worktree.name,
    someOf(
      children.map(({ name }) => name),
      5,
    ),
  );
  if (!(await showWarning(message, t("Detach…")))) return;
  for (const { path } of children)
    await vscode.commands.executeCommand("worktreeTasks.detach", path);
}
