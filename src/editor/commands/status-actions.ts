import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { isOwn } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { pickOne } from "../ui/prompts";

type Action = [icon: string, label: string, command: string];

/** What a click on the status bar item offers. */
export function addStatusActions(editor: Editor): void {
  editor.command("showActions", async () => {
    const row = editor.model.activeRow;
    const flags = row ? editor.notesOf(row).flatMap((note) => note.flags ?? []) : [];
    const source = row?.worktree.parent ?? row?.worktree.target;
    const forWorktree: (Action | false)[] = [
      flags.includes("conflicts") && ["warning", t("Show Conflicts"), "showConflicts"],
      flags.includes("outdated") && ["package", t("Install Packages"), "installPackages"],
      flags.includes("servable") && ["globe", t("Open App"), "openApp"],
      ["diff-multiple", t("Review Changes"), "review"],
      ["beaker", t("Verify"), "verify"],
      !!source && [
        "git-pull-request-go-to-changes",
        inertLabel(t("Update from {0}", source)),
        "updateFromTarget",
      ],
      ["tools", t("Run Setup Again"), "runSetup"],
    ];
    const general: Action[] = [
      ["sign-in", t("Enter Worktree…"), "enter"],
      ["list-tree", t("Show Worktrees"), "worktrees.focus"],
      ["clear-all", t("Clean Up Worktrees…"), "cleanUp"],
    ];
    const own = row && !row.worktree.main ? forWorktree.filter((action) => action !== false) : [];
    // A worktree that was added to the workspace can be left while the main checkout is in front.
    const exit: Action[] = editor.model.rows.some(isOwn)
      ? [["sign-out", t("Exit Worktree…"), "exit"]]
      : [];
    const items = [...exit, ...own, ...general].map((action) => ({
      label: `$(${action[0]}) ${action[1]}`,
      command: `worktreeTasks.${action[2]}`,
      args: own.includes(action) ? [row] : [],
    }));
    const { command, args } = await pickOne(items, t("Choose an action"));
    await vscode.commands.executeCommand(command, ...args);
  });
}
