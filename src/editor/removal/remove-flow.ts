import type { RemovalOptions, RemovalPlan, RemovedWorktree } from "../../core/manager";
import type { Controls } from "../../core/shared/controls";
import { cancelled, hasErrorCode, toWtaskError } from "../../core/shared/errors";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import { foldersIn } from "../model/folders";
import { idOf, type WorktreeRow } from "../model/rows";
import { ask, withProgress } from "../ui/messages";
import { leaveWorktree } from "../windows";
import { closeSavedTabsIn } from "./open-things";
import { stayingThrough } from "./presence";
import { review } from "./review";
import { offerUndo, sendUndoAhead, undoOffer, type Removal } from "./undo";

type TaskChoice = NonNullable<RemovalOptions["task"]>;

export interface RemoveChoices {
  reason?: string;
  /** What becomes of an unfinished task. By default it is pending again. */
  task?: TaskChoice | ((row: WorktreeRow) => TaskChoice);
  /** What the notice with Undo says, instead of what was removed. */
  notice?: string;
  /** Keeping the window's own worktree instead does not exit it. */
  stayIfKept?: boolean;
}

/** The one way that the editor removes worktrees: at most one question, and one Undo for all. */
export async function removeWorktrees(
  editor: Editor,
  rows: readonly WorktreeRow[],
  choices: RemoveChoices = {},
): Promise<void> {
  const removals: Removal[] = [];
  const kept: WorktreeRow[] = [];

  /** False if it was refused for something that the user has not seen yet. */
  const tryToRemove = async (row: WorktreeRow, plan?: RemovalPlan): Promise<boolean> => {
    const { reason, task = "release" } = choices;
    const options = { reason, task: typeof task === "string" ? task : task(row) };
    try {
      removals.push({ row, removed: await removeOne(row, plan, options), task: options.task });
      return true;
    } catch (error) {
      if (hasErrorCode(error, "work_at_risk", "removal_blocked")) return false;
      throw error;
    }
  };

  try {
    // One worktree with nothing at risk, the usual case, is checked only once.
    let waiting = rows.length === 1 && rows[0] && (await tryToRemove(rows[0])) ? [] : rows;
    while (waiting.length > 0) {
      const { remove, keep } = await review(waiting);
      for (const row of keep) {
        await row.project.manager.worktrees.keep(idOf(row), { reason: choices.reason });
        kept.push(row);
      }
      const refused: WorktreeRow[] = [];
      for (const { row, plan } of remove) if (!(await tryToRemove(row, plan))) refused.push(row);
      waiting = refused;
    }
  } finally {
    await conclude(editor, removals, choices.notice);
  }
  if (!choices.stayIfKept && rows.length === 1 && kept[0]) await leaveWorktree(kept[0]);
}

async function removeOne(
  row: WorktreeRow,
  plan: RemovalPlan | undefined,
  options: RemovalOptions,
): Promise<RemovedWorktree> {
  const { removal } = row.project.manager;
  const { name, path } = row.worktree;
  const work = (controls: Controls): Promise<RemovedWorktree> =>
    plan
      ? removal.execute(plan, { ...options, discard: true }, controls)
      : removal.remove(idOf(row), options, controls);
  try {
    return await stayingThrough(path, () => withProgress(t('Removing "{0}"', name), work));
  } catch (thrown) {
    if (!hasErrorCode(thrown, "teardown_failed")) throw thrown;
    const { message, details } = toWtaskError(thrown);
    const output = String(details.output).trimEnd().split("\n").slice(-8).join("\n");
    if (!(await ask(message, output, t("Remove Without Teardown")))) throw cancelled();
    return removeOne(row, plan, { ...options, skipTeardown: true });
  }
}

async function conclude(
  editor: Editor,
  removals: readonly Removal[],
  notice?: string,
): Promise<void> {
  if (removals.length === 0) return;
  const offer = undoOffer(removals, notice);
  const own = removals.filter(({ row }) => foldersIn(row.worktree.path).length > 0);
  if (own.length > 0) {
    sendUndoAhead(editor, offer);
    for (const { row } of own) await leaveWorktree(row);
    return;
  }
  editor.inBackground(offerUndo(editor, offer));
  for (const { row } of removals) editor.inBackground(closeSavedTabsIn(row.worktree.path));
}
