import * as vscode from "vscode";
import type { RestoredWorktree } from "../../core/manager";
import { t, toWtaskError, type WtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isLive } from "../model/rows";
import { someOf } from "../ui/labels";
import { showInfo, showWarning, withSpinner } from "../ui/messages";
import { askText } from "../ui/prompts";

interface Outcome {
  restored: { row: WorktreeRow; worktree: RestoredWorktree }[];
  failed: { row: WorktreeRow; error: WtaskError }[];
}

export function isRestorable(row: WorktreeRow): boolean {
  const { trash } = row.worktree;
  return !isLive(row) && trash !== null && trash.state !== "deleting";
}

/** One that fails or is cancelled holds up none of the others. */
export async function restoreWorktrees(
  editor: Editor,
  rows: readonly WorktreeRow[],
): Promise<void> {
  const outcome: Outcome = { restored: [], failed: [] };
  for (const row of rows) {
    try {
      outcome.restored.push({ row, worktree: await restoreOne(row) });
    } catch (error) {
      if (rows.length === 1) throw error;
      outcome.failed.push({ row, error: toWtaskError(error) });
    }
  }
  if (rows.length > 0) editor.inBackground(announce(outcome));
}

async function restoreOne(row: WorktreeRow, as?: string): Promise<RestoredWorktree> {
  try {
    return await withSpinner(t('Restoring "{0}"', row.worktree.name), () =>
      row.project.manager.removal.restore(idOf(row), { as }),
    );
  } catch (thrown) {
    const { code, message, details } = toWtaskError(thrown);
    const value = code === "invalid_name" ? as : details.suggestion;
    if (typeof value !== "string") throw thrown;
    const title = t('Restore "{0}" Under Another Name', row.worktree.name);
    return restoreOne(row, (await askText({ title, prompt: message, value })).trim());
  }
}

async function announce(outcome: Outcome): Promise<void> {
  const [open, setUp] = [t("Open"), t("Run Setup")];
  const restored = outcome.restored.map(({ worktree }) => worktree);
  const usable = restored.filter(({ health }) => health === "ok");
  const only = restored.length === 1 ? usable[0] : undefined;
  const bare = usable.filter(({ setup }) => setup?.state === "pending");
  const isWhole = outcome.failed.length === 0 && restored.every(({ lost }) => lost.length === 0);
  const buttons = [...(only ? [open] : []), ...(bare.length > 0 ? [setUp] : [])];
  const chosen = await (isWhole ? showInfo : showWarning)(describe(outcome), ...buttons);
  if (chosen === open) await vscode.commands.executeCommand("worktreeTasks.open", only?.path);
  for (const { path } of chosen === setUp ? bare : []) {
    await vscode.commands.executeCommand("worktreeTasks.runSetup", path);
  }
}

function describe({ restored, failed }: Outcome): string {
  const total = restored.length + failed.length;
  const usable = restored.filter(({ worktree }) => worktree.health === "ok");
  const bare = restored
    .map(({ worktree }) => worktree)
    .filter(({ shed, installed }) => shed.length > 0 && !installed);
  const kept = someOf(
    bare.flatMap((it) => it.kept),
    3,
  );
  const headline =
    usable.length < total
      ? t("Restored {0} of {1} worktrees.", usable.length, total)
      : t("Restored {0} worktrees.", total);
  return [
    ...(total > 1 ? [headline] : usable.map((it) => t('Restored "{0}".', it.worktree.name))),
    ...failed.map(({ row: { worktree }, error }) =>
      error.code === "cancelled"
        ? t('"{0}" stays in the trash.', worktree.name)
        : t('"{0}" was not restored: {1}', worktree.name, error.message),
    ),
    ...restored.flatMap(({ row, worktree: { name, branch, lost, unsaved } }) => {
      const old = row.worktree.branch;
      return [
        ...(branch && old && branch !== old
          ? [t('"{0}" is now on {1}, as {2} has moved or is in use.', name, branch, old)]
          : []),
        ...(total > 1 && lost.length + unsaved.length > 0 ? [`"${name}":`] : []),
        ...lost,
        ...(unsaved.length > 0
          ? [t("Text that was not saved is in {0}.", someOf(unsaved, 3))]
          : []),
      ];
    }),
    ...(restored.some(({ worktree }) => worktree.installed)
      ? [t("Packages were installed again.")]
      : []),
    ...(bare.length > 0 ? [t("Installed packages and caches were not kept.")] : []),
    ...(kept ? [t("Your changes to {0} are back. Installing may overwrite them.", kept)] : []),
  ].join(" ");
}
