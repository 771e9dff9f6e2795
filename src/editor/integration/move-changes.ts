import * as vscode from "vscode";
import type { Pushed as PushResult } from "../../core/manager";
import { cancelled, hasErrorCode, t, toWtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { someOf } from "../ui/labels";
import { ask, showInfo } from "../ui/messages";
import type { Runner } from "./runner";
import { addUpdateCommands } from "./update";

/** What the command gives once the branch is pushed, so that Exit can go on. */
export interface Pushed {
  notice?: string;
}

/** The updates, Apply and Push. */
export function addMoveCommands(editor: Editor, runner: Runner): void {
  addUpdateCommands(editor, runner);

  editor.command("apply", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree whose changes to apply here"),
      accepts: (it) => isWorkable(it) && it.worktree.path !== it.project.current?.worktree.path,
    });
    const { current, manager } = row.project;
    const { name, files } = await runner.run({
      title: t("Applying {0}", row.worktree.name),
      rows: current ? [row, current] : [row],
      work: () => manager.integration.apply(idOf(row)),
    });
    const paths = files.map(({ path }) => path);
    void showInfo(
      paths.length === 0
        ? t('This checkout already has all of "{0}".', name)
        : t('Applied "{0}" as uncommitted changes to {1}.', name, someOf(paths, 3)),
    );
  });

  editor.command("push", async (...args): Promise<Pushed> => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to push"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    const { branch, remote, url } = await push(runner, row);
    // As a string: a Uri would decode the branch names in it.
    if (url) {
      await vscode.commands.executeCommand("vscode.open", url);
      return {};
    }
    const notice = t("Pushed {0} to {1}. Its page for pull requests is not known.", branch, remote);
    void showInfo(notice);
    return { notice };
  });
}

/** After a rebase, asks whether to replace the old commits on the remote. */
function push(runner: Runner, row: WorktreeRow): Promise<PushResult> {
  const { integration } = row.project.manager;
  return runner.run({
    title: t("Pushing {0}", row.worktree.name),
    rows: [row],
    mayLeaveOut: true,
    work: async (choice, controls) => {
      for (let replace: string | undefined; ;) {
        try {
          return await integration.push(idOf(row), { ...choice, replace }, controls);
        } catch (error) {
          if (!hasErrorCode(error, "push_rewritten")) throw error;
          const { message, details } = toWtaskError(error);
          const question = t("Replace the old commits on {0}?", String(details.remote));
          if (!(await ask(question, message, t("Replace")))) throw cancelled();
          replace = String(details.commit);
        }
      }
    },
  });
}
