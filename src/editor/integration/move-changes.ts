import * as vscode from "vscode";
import type { Update } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { someOf } from "../ui/labels";
import { showInfo, showWarning } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { resolveConflicts } from "./merge-editor";
import type { Runner } from "./runner";

/** What the command gives once the branch is pushed, so that Exit can go on. */
export interface Pushed {
  notice?: string;
}

/** Update from Target, Apply and Push. */
export function addMoveCommands(editor: Editor, runner: Runner): void {
  editor.command("updateFromTarget", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to update"),
      accepts: (it) => isWorkable(it) && it.worktree.target !== null,
      preferCurrent: true,
    });
    const rebase =
      (args[1] as { rebase?: boolean } | undefined)?.rebase ?? (await chooseRebase(row));
    const update = await runner.run({
      title: t("Updating {0}", row.worktree.name),
      rows: [row],
      mayLeaveOut: !rebase,
      work: (choice, controls) =>
        row.project.manager.integration.updateFromTarget(
          idOf(row),
          { ...choice, rebase },
          controls,
        ),
    });
    editor.inBackground(showUpdate(editor, row, update));
  });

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
    const { branch, remote, url } = await runner.run({
      title: t("Pushing {0}", row.worktree.name),
      rows: [row],
      mayLeaveOut: true,
      work: (choice, controls) => row.project.manager.integration.push(idOf(row), choice, controls),
    });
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

async function chooseRebase({ worktree }: WorktreeRow): Promise<boolean> {
  const target = worktree.target ?? "";
  const items = [
    { label: inertLabel(t("Merge {0} into This Branch", target)), rebase: false },
    {
      label: inertLabel(t("Rebase onto {0}", target)),
      description: t("Rewrites this branch's commits"),
      rebase: true,
    },
  ];
  return (await pickOne(items, t("Choose how to update {0}", worktree.name))).rebase;
}

async function showUpdate(
  editor: Editor,
  row: WorktreeRow,
  { name, target, outcome, files }: Update,
): Promise<void> {
  if (outcome === "up_to_date")
    return void showInfo(t('"{0}" already has all of {1}.', name, target));
  if (outcome === "updated") return void showInfo(t('Updated "{0}" from {1}.', name, target));
  const message = t(
    'Resolve the conflicts in "{0}", and then finish in Source Control: {1}',
    name,
    someOf(files, 5),
  );
  if (row.current) void showWarning(message);
  else if (!(await showWarning(message, t("Open Worktree")))) return;
  await editor.guarded(() => resolveConflicts(editor, row));
}
