import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor, RowNote } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { idOf, isLinked, isLive } from "../model/rows";
import { chooseProject, chooseWorktrees } from "../ui/choose";
import { eachRow } from "../ui/each-row";
import { ask, showInfo, withProgress } from "../ui/messages";

export function addBranchCommands(editor: Editor): void {
  editor.command("deleteBranch", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Delete the branch of which removed worktree?"),
      accepts: (row) => !isLive(row) && row.worktree.branch !== null && !row.deletedBranch,
    });
    const deleted: WorktreeRow[] = [];
    for (const row of rows) {
      await editor.guarded(async () => {
        if (await deleteBranch(row)) deleted.push(row);
      });
    }
    editor.inBackground(offerUndo(editor, deleted));
  });

  editor.rowContributions.push({ notes: deletedBranchNotes });
  editor.command("restoreBranch", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Restore the branch of which removed worktree?"),
      accepts: (row) => row.deletedBranch,
    });
    await restoreBranches(editor, rows);
  });

  editor.command("fetchAndCheck", async (...args) => {
    const project = await chooseProject(editor.model, args);
    const fetched = await fetchTargets(project);
    const worktrees = project.rows.filter(isLinked).map(({ worktree }) => worktree);
    const states = await project.manager.upkeep.integratedStates(worktrees);
    const merged = states.filter((it) => it?.state === "integrated").length;
    editor.inBackground(reportMerged(project, merged, fetched.length > 0));
  });
}

export async function fetchTargets(project: Project): Promise<string[]> {
  const fetched = await withProgress(t("Fetch and Check"), project.manager.upkeep.fetchTargets);
  await project.refresh();
  return fetched;
}

async function deleteBranch(row: WorktreeRow): Promise<boolean> {
  const { upkeep } = row.project.manager;
  const plan = await upkeep.planBranchDeletion(idOf(row));
  if (plan.at_risk.length > 0) {
    const [keep, fetch, discard] = [t("Keep"), t("Fetch and Check"), t("Delete Anyway")];
    const question = t('The branch "{0}" has work that is not merged. Delete it?', plan.branch);
    const answer = await ask(question, plan.at_risk.join("\n"), keep, fetch, discard);
    if (answer === fetch) {
      await fetchTargets(row.project);
      return deleteBranch(row);
    }
    if (answer !== discard) return false;
  }
  await upkeep.deleteBranch(plan, { discard: true });
  return true;
}

async function offerUndo(editor: Editor, deleted: readonly WorktreeRow[]): Promise<void> {
  const [first, second] = deleted;
  if (!first) return;
  const message = second
    ? t("Deleted {0} branches.", deleted.length)
    : t('Deleted the branch "{0}".', first.worktree.branch ?? "");
  if (!(await showInfo(message, t("Undo")))) return;
  await editor.guarded(() => restoreBranches(editor, deleted));
}

async function restoreBranches(editor: Editor, rows: readonly WorktreeRow[]): Promise<void> {
  const [first, second] = await eachRow(rows, (row) =>
    row.project.manager.upkeep.restoreBranch(idOf(row)),
  );
  const message = second
    ? t("Restored {0} branches.", rows.length)
    : t('Restored the branch "{0}".', first?.branch ?? "");
  editor.inBackground(showInfo(message));
}

function deletedBranchNotes({ deletedBranch }: WorktreeRow): RowNote[] {
  const tooltip = t("Its branch was deleted, and can be restored");
  return deletedBranch ? [{ tooltip, flags: ["branchDeleted"] }] : [];
}

async function reportMerged(project: Project, merged: number, fetched: boolean): Promise<void> {
  if (merged === 0) {
    await showInfo(
      fetched
        ? t("Fetched. No worktree's work is merged yet.")
        : t("Nothing was fetched, and no worktree's work is merged yet."),
    );
    return;
  }
  const message =
    merged === 1 ? t("1 worktree's work is merged.") : t("{0} worktrees' work is merged.", merged);
  if (await showInfo(message, t("Clean Up Worktrees…"))) {
    await vscode.commands.executeCommand("worktreeTasks.cleanUp", { project });
  }
}
