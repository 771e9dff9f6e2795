import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { isWorkable } from "../model/rows";
import { chooseWorktrees } from "../ui/choose";
import { eachRow } from "../ui/each-row";
import { askApproval } from "./approval";
import { showSetupProgress } from "./setup-flow";
import { isSettingUp } from "./setup-notes";

export function addInstallCommand(editor: Editor): void {
  editor.command("installPackages", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree whose packages to install"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    await eachRow(rows, async ({ project, worktree }) => {
      if (!isSettingUp(worktree)) {
        await askApproval(project);
        await project.manager.setup.start(worktree.path, { packages: true });
      }
      showSetupProgress(editor, project, worktree);
    });
  });
}
