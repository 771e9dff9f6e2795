import { cancelled, printable, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isLive } from "../model/rows";
import { chooseProject, chooseWorktrees } from "../ui/choose";
import { allRows } from "../ui/each-row";
import { ask, showInfo, withSpinner } from "../ui/messages";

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
  const branches = new Set<string>();
  for (const row of rows) {
    for (const it of await row.project.manager.removal.lastCopies(idOf(row))) branches.add(it);
  }
  const detail =
    branches.size === 0
      ? t("Branches stay. All that was not committed to one can no longer be restored.")
      : t(
          "This deletes the last copy of commits that were on {0}, and all that was not committed.",
          printable([...branches].join(", ")),
        );
  if (!(await ask(question, detail, t("Delete Permanently")))) throw cancelled();
  // Only what was asked about goes, whatever has been removed while the question was open.
  await withSpinner(t("Emptying the trash"), () =>
    allRows(rows, (row) => row.project.manager.removal.emptyTrash(idOf(row))),
  );
}
