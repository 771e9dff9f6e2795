import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { idOf, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { someOf } from "../ui/labels";
import { showInfo } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import type { Runner } from "./runner";
import { showUpdate } from "./update";

export function addDetachCommand(editor: Editor, runner: Runner): void {
  editor.command("detach", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to detach from its parent"),
      accepts: (it) => isWorkable(it) && it.worktree.parents.length > 0,
      preferCurrent: true,
    });
    const { name, parents } = row.worktree;
    const from = someOf(parents, 3);
    const { keepWork } = await pickOne(
      [
        {
          label: inertLabel(t("Drop the Work of {0}", from)),
          description: t("Rebases its own commits onto the target branch"),
          keepWork: false,
        },
        {
          label: inertLabel(t("Keep the Work of {0}", from)),
          description: t("That work becomes part of its own changes"),
          keepWork: true,
        },
      ],
      t('Detach "{0}"', name),
    );
    const update = await runner.run({
      title: t("Detaching {0}", name),
      rows: [row],
      work: (choice, controls) =>
        row.project.manager.integration.updateFromTarget(
          idOf(row),
          { ...choice, detach: true, keepWork },
          controls,
        ),
    });
    if (update.outcome === "conflicts") editor.inBackground(showUpdate(editor, row, update));
    else void showInfo(t('"{0}" no longer builds on {1}.', name, from));
  });
}
