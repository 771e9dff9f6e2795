import { posix } from "node:path";
import * as vscode from "vscode";
import type { Collision } from "../../core/manager";
import { printable, t } from "../../core/shared";
import { exists } from "../../core/system";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isUsable, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { showInfo, showWarning } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { resolveConflicts } from "./merge-editor";
import { isUnfinished, otherSide } from "./notes";
import { fileUri, revisionUri } from "./revisions";

interface ConflictItem extends vscode.QuickPickItem {
  run(): PromiseLike<unknown>;
}

export function addShowConflicts(editor: Editor): void {
  editor.command("showConflicts", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree whose conflicts to show"),
      accepts: (it) => isWorkable(it) || (isUsable(it) && isUnfinished(it)),
      preferCurrent: true,
    });
    if (await showUnfinished(editor, row)) return;
    await row.project.checkConflicts();
    const checked = row.project.rowAt(row.worktree.path)?.worktree;
    const { conflicts: collisions = [], conflicts_unknown: unknown = null } = checked ?? {};
    if (unknown !== null) void showWarning(t("Conflicts could not be checked: {0}", unknown));
    else if (collisions.length === 0)
      void showInfo(t('"{0}" has no conflicts.', row.worktree.name));
    if (collisions.length === 0) return;
    const items = collisions.flatMap((collision) => itemsOf(row, collision));
    const only = items.length === 1 ? items[0] : undefined;
    await (only ?? (await pickOne(items, t("Choose a file to see both versions")))).run();
  });
}

/** What git has stopped at comes before what could conflict later. False if there is no such thing. */
async function showUnfinished(editor: Editor, row: WorktreeRow): Promise<boolean> {
  const { integration, worktrees } = row.project.manager;
  const [files, { name, paused }] = await Promise.all([
    integration.unresolvedFiles(row.worktree.path),
    worktrees.get(idOf(row)),
  ]);
  if (files.length > 0) {
    const items = files.map(({ path }) => ({ label: `$(git-merge) ${inertLabel(path)}`, path }));
    const chosen = items.length > 1 ? await pickOne(items, t("Choose a file to resolve")) : null;
    await resolveConflicts(editor, row, chosen?.path);
  } else if (paused) {
    const message = t(
      'No file of "{0}" is in conflict, but its {1} is unfinished. Finish or abort it there.',
      name,
      paused,
    );
    void showWarning(message);
  }
  return files.length > 0 || paused !== null;
}

function itemsOf(row: WorktreeRow, collision: Collision): ConflictItem[] {
  const other = collision.path === null ? undefined : row.project.rowAt(collision.path);
  const description = inertLabel(t("conflicts with {0}", otherSide(row, collision)));
  const files = collision.files.map((path): ConflictItem => ({
    label: `$(warning) ${inertLabel(path)}`,
    description,
    run: () =>
      vscode.commands.executeCommand(
        "vscode.diff",
        other ? onDisk(other, path) : revisionUri(row, collision.commit, path),
        onDisk(row, path),
        printable(`${posix.basename(path)} (${collision.with} ↔ ${row.worktree.name})`),
      ),
  }));
  const command =
    (name: string, ...args: unknown[]) =>
    () =>
      vscode.commands.executeCommand(`worktreeTasks.${name}`, ...args);
  if (!other) {
    const label = `$(git-merge) ${inertLabel(t("Update from {0}", row.worktree.parent ?? collision.with))}`;
    return [
      ...files,
      { label, description: t("Resolve them now"), run: command("updateFromTarget", row) },
    ];
  }
  // A conflict over a folder's rename names no file.
  const whole = {
    label: `$(diff-multiple) ${t("Compare")}`,
    description,
    run: command("compare", other, [other, row]),
  };
  return files.length > 0 ? files : [whole];
}

/** A file that one side has deleted shows as empty. */
function onDisk(row: WorktreeRow, path: string): vscode.Uri {
  const uri = fileUri(row, path);
  return exists(uri.fsPath) ? uri : revisionUri(row, null, path);
}
