import type { RemovalOptions, RemovalPlan, RemovedWorktree, TaskChoice } from "../../core/manager";
import { cancelled, hasErrorCode, t, toWtaskError, type Controls } from "../../core/shared";
import type { Editor } from "../editor";
import { HandOver } from "../hand-over";
import { foldersIn } from "../model/folders";
import type { Project, WorktreeRow } from "../model/project";
import { idOf, isLinked } from "../model/rows";
import { ask, withProgress } from "../ui/messages";
import { leaveWorktree } from "../windows";
import { childrenLeftBy } from "./left-children";
import { closeSavedTabsIn } from "./open-things";
import { stayingThrough } from "./presence";
import { review } from "./review";
import { offerUndo, undoAhead, undoOffer, type Removal } from "./undo";

export interface RemoveChoices {
  reason?: string;
  /** What becomes of an unfinished task. By default it is pending again. */
  task?: TaskChoice;
  /** What the notice with Undo says, instead of what was removed. */
  notice?: string;
  /** Keeping the window's own worktree instead does not exit it. */
  stayIfKept?: boolean;
  skipTeardown?: boolean;
  /** Also delete each branch whose work is merged. Undo brings it back with its worktree. */
  deleteBranches?: boolean;
  /** For one worktree: the risks that the user has already accepted. */
  approved?: RemovalPlan;
}

interface Postponed {
  path: string;
  choices: RemoveChoices & { task: TaskChoice };
}

/**
 * Windows does not move a folder that a program works in, as a window's language servers do.
 * Such a window leaves first, and the one where the user lands checks again and removes.
 */
const removalAhead = new HandOver<Postponed>("removal");

export function resumeRemovals(editor: Editor, project: Project): void {
  removalAhead.receive(editor, project, async ({ path, choices }) => {
    const row = project.rowAt(path);
    if (row && isLinked(row)) await editor.guarded(() => removeWorktrees(editor, [row], choices));
  });
}

/** The one way that the editor removes worktrees: at most one question, and one Undo for all. */
export async function removeWorktrees(
  editor: Editor,
  rows: readonly WorktreeRow[],
  choices: RemoveChoices = {},
): Promise<void> {
  const removals: Removal[] = [];
  const kept: WorktreeRow[] = [];
  let holding: WorktreeRow | undefined;

  /** False if it was refused for something that the user has not seen yet. */
  const tryToRemove = async (row: WorktreeRow, plan?: RemovalPlan): Promise<boolean> => {
    const { reason, task = "release", skipTeardown, deleteBranches } = choices;
    const options = { reason, skipTeardown, task };
    try {
      const removed = await removeOne(row, plan, options);
      const { upkeep } = row.project.manager;
      const deletedBranch = deleteBranches ? await upkeep.deleteMergedBranch(removed) : null;
      removals.push({ row, removed, deletedBranch });
      return true;
    } catch (error) {
      if (hasErrorCode(error, "work_at_risk", "removal_blocked")) return false;
      if (!hasErrorCode(error, "folder_in_use") || !isOpenHere(row) || holding) throw error;
      const rest = { ...choices, task, skipTeardown: true, approved: plan };
      removalAhead.send(editor, row, { path: row.worktree.path, choices: rest });
      holding = row;
      return true;
    }
  };

  try {
    // One worktree with nothing at risk, the usual case, is checked only once.
    const only = rows.length === 1 && rows[0];
    let waiting = only && (await tryToRemove(only, choices.approved)) ? [] : rows;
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
    await conclude(editor, removals, choices.notice, holding);
  }
  if (!choices.stayIfKept && rows.length === 1 && kept[0]) await leaveWorktree(kept[0]);
}

function isOpenHere({ worktree }: WorktreeRow): boolean {
  return foldersIn(worktree.path).length > 0;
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

/** Offers Undo, and takes this window out of what has gone and of the one that it is `holding`. */
async function conclude(
  editor: Editor,
  removals: readonly Removal[],
  notice: string | undefined,
  holding: WorktreeRow | undefined,
): Promise<void> {
  const removed = removals.map(({ row }) => row);
  const leaving = [...removed.filter(isOpenHere), ...(holding ? [holding] : [])];
  if (removals.length > 0) {
    const offer = undoOffer(removals, notice);
    if (leaving[0]) {
      // The removal's own warning goes with this window. A failure must not take the Undo away.
      const left = await childrenLeftBy(removed).catch(() => []);
      const message = [offer.message, ...left].join(" ");
      undoAhead.send(editor, leaving[0], { ...offer, message });
    } else {
      editor.inBackground(offerUndo(editor, offer));
    }
  }
  for (const row of removed) editor.inBackground(closeSavedTabsIn(row.worktree.path));
  for (const row of leaving) await leaveWorktree(row);
}
