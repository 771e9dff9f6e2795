import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { idOf, isLinked, isLive, isUsable } from "../model/rows";
import { chooseWorktree, chooseWorktrees } from "../ui/choose";
import { eachRow } from "../ui/each-row";
import { reportError } from "../ui/errors";
import { enterWorktree, type OpenIn } from "../windows";

export function addRowCommands(editor: Editor): void {
  const { model } = editor;
  const ways: Record<string, OpenIn | undefined> = {
    open: undefined,
    openInNewWindow: "newWindow",
    openHere: "thisWindow",
    addToWorkspace: "workspace",
  };
  for (const [name, openIn] of Object.entries(ways)) {
    editor.command(name, async (clicked) => {
      const { project, worktree } = await chooseWorktree(model, [clicked], {
        placeholder: t("Choose the worktree to open"),
        accepts: (row) => isUsable(row) && !row.current,
      });
      await enterWorktree(editor, project, worktree, openIn);
    });
  }

  editor.command("keep", async (...args) => {
    const rows = await chooseWorktrees(model, args, {
      placeholder: t("Choose the worktree to keep"),
      accepts: isLinked,
    });
    await eachRow(rows, (row) => row.project.manager.worktrees.keep(idOf(row)));
  });

  editor.command("copyPath", async (...args) => {
    const rows = await chooseWorktrees(model, args, {
      placeholder: t("Choose the worktree whose path to copy"),
      accepts: isLive,
    });
    await vscode.env.clipboard.writeText(rows.map(({ worktree }) => worktree.path).join("\n"));
  });

  editor.command("refresh", async () => {
    await model.rediscover();
    await Promise.all(model.projects.map((project) => project.refreshAll()));
    if (model.problem) void reportError(editor.log, model.problem);
  });

  editor.own(vscode.commands.registerCommand("worktreeTasks.showLog", () => editor.log.show()));
}
