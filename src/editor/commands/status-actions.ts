import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { updateLabel } from "../menus/flags";
import type { WorktreeRow } from "../model/project";
import { isLinked, isOwn, isWorkable } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { pickOne } from "../ui/prompts";

type Action = [icon: string, label: string, command: string];

/** What a click on the status bar item offers. */
export function addStatusActions(editor: Editor): void {
  editor.command("showActions", async () => {
    const { activeRow: row, rows } = editor.model;
    const own = row && isWorkable(row) ? actionsFor(editor, row) : [];
    const actions: (Action | false)[] = [
      // A worktree that was added to the workspace can be left while the main checkout is in front.
      rows.some(isOwn) && ["sign-out", t("Exit Worktree…"), "exit"],
      ...own,
      ["add", t("Enter Worktree…"), "enter"],
      ["list-tree", t("Show Worktrees"), "worktrees.focus"],
      rows.some(isLinked) && ["clear-all", t("Clean Up Worktrees…"), "cleanUp"],
    ];
    const items = actions
      .filter((action) => action !== false)
      .map((action) => ({
        label: `$(${action[0]}) ${inertLabel(action[1])}`,
        command: `worktreeTasks.${action[2]}`,
        args: own.includes(action) ? [row] : [],
      }));
    const { command, args } = await pickOne(items, t("Choose an action"));
    await vscode.commands.executeCommand(command, ...args);
  });
}

function actionsFor(editor: Editor, row: WorktreeRow): (Action | false)[] {
  const flags = editor.notesOf(row).flatMap((note) => note.flags ?? []);
  return [
    flags.includes("conflicts") && ["warning", t("Show Conflicts"), "showConflicts"],
    flags.includes("outdated") && ["package", t("Install Packages"), "installPackages"],
    flags.includes("servable") && ["globe", t("Open App"), "openApp"],
    ["diff-multiple", t("Review Changes"), "review"],
    ["beaker", t("Verify"), "verify"],
    flags.includes("targeted") && [
      "git-pull-request-go-to-changes",
      updateLabel(row),
      "updateFromTarget",
    ],
    ["tools", t("Run Setup Again"), "runSetup"],
  ];
}
