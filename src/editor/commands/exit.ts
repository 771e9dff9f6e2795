import * as vscode from "vscode";
import type { WorktreeManager } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Pushed } from "../forge/push";
import { HandOver } from "../hand-over";
import { canPush } from "../menus/flags";
import type { WorktreeRow } from "../model/project";
import { idOf, isLinked, isOwn, isUsable } from "../model/rows";
import { removeWorktrees } from "../removal/remove-flow";
import { chooseWorktree } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { dotted, stateSentences, taskLabel } from "../ui/labels";
import { showInfo } from "../ui/messages";
import { askText, iconButton, pickWithButtons } from "../ui/prompts";
import { leaveWorktree } from "../windows";

interface ExitItem extends vscode.QuickPickItem {
  run(reason: string | undefined): PromiseLike<unknown>;
  /** What its button does, if not to ask for a reason. */
  onButton?(): PromiseLike<unknown>;
}

const noticeAhead = new HandOver<string>("notice");

export function addExitCommands(editor: Editor): void {
  editor.model.forEachProject((project) => noticeAhead.receive(editor, project, showInfo));
  editor.command("exit", async () => {
    // The view's title button passes the focused row, which is not the one to leave.
    const own = editor.model.rows.filter(isOwn);
    const row = await chooseWorktree(editor.model, own.length === 1 ? own : [], {
      placeholder: t("Choose the worktree to exit"),
      accepts: own.length > 0 ? isOwn : isLinked,
      preferCurrent: true,
    });
    // A mistake in the configuration must not keep the user from leaving.
    const [host] = await Promise.all([
      row.project.manager.forge.available().catch(() => null),
      row.project.checkRemotes(),
    ]);
    const { item, button } = await pickWithButtons(exitItems(editor, row, host !== null), {
      title: t("Exit {0}", row.task ? taskLabel(row.task, 60) : row.worktree.name),
      placeholder: dotted(...stateSentences(row)) || t("Keep or remove this worktree"),
    });
    if (button && item.onButton) await item.onButton();
    else await item.run(button && (await askText({ prompt: t("Your reason, for the record") })));
  });
}

function exitItems(editor: Editor, row: WorktreeRow, isHosted: boolean): ExitItem[] {
  const { worktree, task, project } = row;
  const unfinished = task !== undefined && task.status !== "completed";
  const buttons = [iconButton("comment", t("With a Reason…"))];
  const keep = async (reason: string | undefined, completeTask: boolean): Promise<void> => {
    await project.manager.worktrees.keep(idOf(row), { reason, completeTask });
    await leaveWorktree(row);
  };
  const push = async (command: string): Promise<void> => {
    const pushed = await vscode.commands.executeCommand<Pushed | undefined>(command, row);
    if (!pushed) return;
    if (pushed.notice && row.current) noticeAhead.send(editor, row, pushed.notice);
    await keep(undefined, false);
  };

  const items: (ExitItem | false)[] = [
    {
      label: `$(bookmark) ${t("Keep")}`,
      description: t("Come back to it later"),
      buttons,
      run: (reason) => keep(reason, false),
    },
    {
      label: `$(trash) ${t("Remove")}`,
      description: unfinished
        ? t("The branch stays, and the task goes back to pending")
        : t("The branch stays, and you can undo it"),
      buttons,
      run: (reason) => removeWorktrees(editor, [row], { reason, task: "release" }),
    },
    unfinished && {
      label: `$(pass) ${t("Complete Task and Keep")}`,
      buttons,
      run: (reason) => keep(reason, true),
    },
    unfinished && {
      label: `$(pass) ${t("Complete Task and Remove")}`,
      buttons,
      run: (reason) => removeWorktrees(editor, [row], { reason, task: "complete" }),
    },
    isUsable(row) &&
      worktree.target !== null && {
        label: `$(git-merge) ${inertLabel(t("Merge into {0} and Remove", worktree.target))}`,
        description: verificationNotice(project.manager),
        run: () => vscode.commands.executeCommand("worktreeTasks.mergeAndRemove", row),
      },
    canPush(row) && {
      label: `$(git-pull-request) ${t("Push and Open Pull Request")}`,
      description: t("The worktree is kept"),
      buttons: isHosted ? [iconButton("git-pull-request-draft", t("As a Draft"))] : [],
      run: () => push("worktreeTasks.push"),
      onButton: () => push("worktreeTasks.pushDraft"),
    },
  ];
  return items.filter((item) => item !== false);
}

/** Said beforehand, as the window is gone by the time the merge is done. */
function verificationNotice({ setup }: WorktreeManager): string | undefined {
  try {
    return setup.readConfig().verify.length > 0 || setup.pendingApproval()?.settings.verify
      ? t("Only if the merged result passes verification")
      : t("Not verified: no verify commands are configured");
  } catch {
    // Choosing the row reports the mistake in the configuration; Keep must still work.
    return undefined;
  }
}
