import * as vscode from "vscode";
import { cancelled } from "../../core/shared/errors";
import { formatBytes, printable, t } from "../../core/shared/text";
import { now, SECONDS_PER_DAY } from "../../core/shared/time";
import type { Editor, RowNote } from "../editor";
import type { Project } from "../model/project";
import { idOf, isLive, type WorktreeRow } from "../model/rows";
import { chooseProject, chooseWorktrees } from "../ui/choose";
import { dotted, relativeTime } from "../ui/labels";
import { ask, showInfo, withProgress } from "../ui/messages";
import { isRestorable } from "./restore-flow";

/** The sizes of entries that the ledger has none for yet, by their folders. */
const measured = new Map<string, number>();

export function trashNotes(row: WorktreeRow): RowNote[] {
  const { trash } = row.worktree;
  if (isLive(row)) return [];
  if (!trash) return [{ tooltip: t("No longer in the trash") }];
  const bytes = trash.bytes ?? measured.get(trash.path);
  const size = bytes !== undefined && formatBytes(bytes);
  const expiry = relativeTime(trash.expires_at);
  const note: RowNote = isRestorable(row)
    ? {
        text: dotted(size, t("expires {0}", expiry)),
        tooltip: dotted(t("Can be restored; expires {0}", expiry), size),
        flags: ["restorable"],
      }
    : { text: dotted(size, trash.problem ? t("stuck") : t("deleting…")), flags: ["trashed"] };
  const icon = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));
  return trash.problem ? [note, { tooltip: trash.problem, icon }] : [note];
}

/** Measures new entries, and has one timer for the next compaction or expiry. */
export function tendTrash(editor: Editor, project: Project): void {
  let timer: NodeJS.Timeout | undefined;
  let seen = "";
  const schedule = (): void => {
    clearTimeout(timer);
    const dueAt = project.manager.removal.trashDueAt();
    if (dueAt === null) return;
    const seconds = dueAt - now() + 1;
    // A timer cannot span a month.
    timer =
      seconds > SECONDS_PER_DAY
        ? setTimeout(() => editor.inBackground(tend()), SECONDS_PER_DAY * 1000)
        : setTimeout(() => project.manager.startDueChores(), Math.max(seconds, 1) * 1000);
  };
  const tend = async (): Promise<void> => {
    schedule();
    const isUnmeasured = ({ worktree: { trash } }: WorktreeRow): boolean =>
      trash?.bytes === null && !measured.has(trash.path);
    if (!project.visible || !project.rows.some(isUnmeasured)) return;
    for (const { path, bytes } of await project.manager.removal.trash()) measured.set(path, bytes);
    project.redraw();
  };
  const update = (): void => {
    const state = JSON.stringify([
      project.visible,
      project.rows.flatMap((it) => it.worktree.trash ?? []),
    ]);
    if (state === seen) return;
    seen = state;
    editor.inBackground(tend());
  };
  project.own(project.onDidChange(update));
  project.own({ dispose: () => clearTimeout(timer) });
  update();
}

/** Of the rows that it is called on, or else of the whole repository. */
export async function emptyTrash({ model }: Editor, args: unknown[]): Promise<void> {
  const isTrashed = (row: WorktreeRow): boolean => !isLive(row) && row.worktree.trash !== null;
  const onRows = (args[0] as Partial<WorktreeRow> | undefined)?.kind === "worktree";
  const rows = onRows
    ? await chooseWorktrees(model, args, { placeholder: "", accepts: isTrashed })
    : (await chooseProject(model, args)).rows.filter(isTrashed);
  const names = rows.map(({ worktree }) => printable(worktree.name));
  if (names.length === 0) {
    void showInfo(t("The trash is empty."));
    return;
  }
  const question =
    names.length === 1
      ? t('Delete "{0}" for good?', names.join())
      : t("Delete {0} removed worktrees for good?", names.length);
  const detail = t("Branches stay. All that was not committed to one can no longer be restored.");
  if (!(await ask(question, detail, t("Delete Permanently")))) throw cancelled();
  // Only what was asked about goes, whatever has been removed while the question was open.
  const outcomes = await withProgress(t("Emptying the trash"), () =>
    Promise.allSettled(rows.map((row) => row.project.manager.removal.emptyTrash(idOf(row)))),
  );
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
