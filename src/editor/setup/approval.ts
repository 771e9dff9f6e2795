import * as vscode from "vscode";
import { cancelled, describePending, t } from "../../core/shared";
import type { Project } from "../model/project";
import { ask, showInfo } from "../ui/messages";

/**
 * Shows what the repository's files ask for, if anything waits. `goOnWithout` is the title of a
 * button that approves nothing; Cancel throws.
 */
export async function askApproval(project: Project, goOnWithout?: string): Promise<void> {
  const { setup } = project.manager;
  const pending = setup.pendingApproval();
  if (!pending) return;
  const onlyRemoves = pending.files.length === 0;
  // A removal alone is usually another branch in the main checkout, and a habitual yes would cost the value.
  if (goOnWithout && onlyRemoves) {
    void mentionRemoved(project, Object.keys(pending.removed));
    return;
  }
  const approve = t("Approve");
  const detail = [
    ...describePending(pending),
    "",
    t("What you approved earlier stays in force until you approve a change."),
  ];
  const buttons = [approve, ...(goOnWithout ? [goOnWithout] : [])];
  const answer = await ask(
    onlyRemoves
      ? t("Stop using these commands and settings in {0}?", project.name)
      : t("Let {0} use these commands and settings?", project.name),
    detail.join("\n"),
    ...buttons,
  );
  if (!answer) throw cancelled();
  if (answer !== approve) return;
  await setup.approve(pending);
  project.redraw();
}

/** Before a command or an agent, which is refused while a worktree would lack its own variables. */
export async function askForVariables(project: Project): Promise<void> {
  if (project.manager.setup.missingVariables().length > 0) await askApproval(project);
}

async function mentionRemoved(project: Project, keys: string[]): Promise<void> {
  const message = t(
    "The repository's files no longer have {0}. What you approved stays in force.",
    keys.join(", "),
  );
  if (await showInfo(message, t("Review…")))
    await vscode.commands.executeCommand("worktreeTasks.approve", { project });
}
