import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { addPushCommands } from "../forge/push";
import { idOf, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { someOf } from "../ui/labels";
import { showInfo } from "../ui/messages";
import type { Runner } from "./runner";
import { addUpdateCommands } from "./update";

/** The updates, Apply and Push. */
export function addMoveCommands(editor: Editor, runner: Runner): void {
  addUpdateCommands(editor, runner);
  addPushCommands(editor, runner);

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
}
