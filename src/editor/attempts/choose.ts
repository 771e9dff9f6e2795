import type { AttemptChoice } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { HandOver } from "../hand-over";
import { foldersIn } from "../model/folders";
import type { Project, WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";
import { closeSavedTabsIn } from "../removal/open-things";
import { stayingThrough } from "../removal/presence";
import { review } from "../removal/review";
import { showInfo, withProgress } from "../ui/messages";
import { leaveWorktree } from "../windows";

interface UndoOffer {
  message: string;
  chosen: string;
}

const undoAhead = new HandOver<UndoOffer>("undoChoice");

export function receiveUndoOfChoice(editor: Editor, project: Project): void {
  undoAhead.receive(editor, project, (offer) => offerUndo(editor, project, offer));
}

/** Asks only if another attempt is in use or holds work that exists only there. */
export async function chooseAttempt(editor: Editor, row: WorktreeRow): Promise<void> {
  const { project } = row;
  const { attempts } = project.manager;
  const [keys] = await Promise.all([attempts.others(idOf(row)), project.refresh()]);
  const { remove } = await review(project.rows.filter((it) => keys.includes(idOf(it))));
  const going = remove.map((it) => it.row);
  const here = going.find(({ worktree }) => foldersIn(worktree.path).length > 0);
  const { name } = row.worktree;
  const work = (): Promise<AttemptChoice> =>
    withProgress(t('Choosing "{0}"', name), (controls) =>
      attempts.choose(idOf(row), { approved: remove.map(({ plan }) => plan) }, controls),
    );
  const { task, removed, error } = await (here ? stayingThrough(here.worktree.path, work) : work());

  const message = [
    task.status === "completed"
      ? t('Chose "{0}". Task #{1} is completed.', name, task.id)
      : t('Chose "{0}" for task #{1}.', name, task.id),
    removed.length === 1 && t("1 other attempt is in the trash."),
    removed.length > 1 && t("{0} other attempts are in the trash.", removed.length),
  ];
  const offer = { message: message.filter(Boolean).join(" "), chosen: idOf(row) };
  const gone = going.filter(({ worktree }) => removed.includes(worktree.name));
  for (const { worktree } of gone) editor.inBackground(closeSavedTabsIn(worktree.path));
  if (here && gone.includes(here)) {
    undoAhead.send(editor, here, offer);
    await leaveWorktree(here);
  } else editor.inBackground(offerUndo(editor, project, offer));
  if (error) throw error;
}

async function offerUndo(
  editor: Editor,
  project: Project,
  { message, chosen }: UndoOffer,
): Promise<void> {
  if (!(await showInfo(message, t("Undo")))) return;
  await editor.guarded(async () => {
    const { error } = await withProgress(t("Bringing the attempts back"), (controls) =>
      project.manager.attempts.undoChoice(chosen, controls),
    );
    if (error) throw error;
  });
}
