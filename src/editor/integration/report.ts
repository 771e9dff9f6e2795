import * as vscode from "vscode";
import type { Integration, IntegrationReport } from "../../core/manager";
import { hasErrorCode, t, type WtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import { reportError } from "../ui/errors";
import { showError, showInfo, showWarning } from "../ui/messages";
import type { Runner } from "./runner";

export function summaryOf({ integrations }: IntegrationReport): string {
  return integrations.map(describe).join(" ");
}

/** Says why an integration stopped, and offers the next step. `again` repeats the command. */
export async function showFailure(
  editor: Editor,
  runner: Runner,
  report: IntegrationReport,
  again: () => Promise<void>,
): Promise<void> {
  const { integrations, error } = report;
  if (!error) return;
  // A single failure speaks for itself.
  if (integrations.length > 1) void showInfo(summaryOf(report));
  if (hasErrorCode(error, "verify_failed", "setup_failed", "hook_failed")) runner.showOutput();
  const stopped = integrations.find(({ outcome }) => outcome === "failed");
  if (stopped && hasErrorCode(error, "integration_conflict", "verify_failed")) {
    await offerToUpdate(stopped, error);
  } else if (error.code === "target_moved") {
    if (await showWarning(error.message, t("Integrate Again"))) await editor.guarded(again);
  } else {
    await reportError(editor.log, error);
  }
}

async function offerToUpdate({ path, strategy }: Integration, error: WtaskError): Promise<void> {
  if (!(await showError(error.message, t("Update from Target")))) return;
  // Copying commits leaves a merge out, and with it the resolved conflicts.
  const rebase = strategy === "rebase" || strategy === "cherry-pick";
  await vscode.commands.executeCommand("worktreeTasks.updateFromTarget", path, { rebase });
}

function describe({ name, target, outcome, verified }: Integration): string {
  return {
    landed: verified
      ? t('"{0}" is verified and in {1}.', name, target)
      : t(
          '"{0}" is in {1}. It was not verified, because no verify commands are configured.',
          name,
          target,
        ),
    nothing_new: t('"{0}" has nothing that {1} lacks.', name, target),
    failed: t('"{0}" was not integrated.', name),
    skipped: t('"{0}" was not tried.', name),
  }[outcome];
}
