import * as vscode from "vscode";
import { t, toWtaskError } from "../../core/shared";
import { showError, showWarning } from "./messages";

interface NextStep {
  title: string;
  command: string;
  args?: unknown[];
}

/** Says what happened, and offers the next step and the log. */
export async function reportError(log: vscode.LogOutputChannel, thrown: unknown): Promise<void> {
  const error = toWtaskError(thrown);
  if (error.code === "cancelled") return;
  log.error(error.code === "unexpected" && thrown instanceof Error ? thrown : error.message);

  const steps = nextSteps(error.code, error.details);
  if (error.kind === "failed")
    steps.push({ title: t("Show Log"), command: "worktreeTasks.showLog" });
  const show = error.kind === "failed" ? showError : showWarning;
  const chosen = await show(error.message, ...steps.map(({ title }) => title));
  const step = steps.find(({ title }) => title === chosen);
  if (step) await vscode.commands.executeCommand(step.command, ...(step.args ?? []));
}

function nextSteps(code: string, details: Record<string, unknown>): NextStep[] {
  switch (code) {
    case "ledger_unreadable":
    case "damaged_metadata":
    case "worktree_unhealthy":
    case "landing_stuck":
    case "locked":
      return [{ title: t("Check and Repair"), command: "worktreeTasks.doctor" }];
    case "operation_paused":
      return [
        {
          title: t("Show Conflicts"),
          command: "worktreeTasks.showConflicts",
          args: [details.path],
        },
      ];
    case "git_not_found":
    case "git_too_old": {
      const args = [vscode.Uri.parse("https://git-scm.com/downloads")];
      return [{ title: t("Download Git"), command: "vscode.open", args }];
    }
    case "dubious_ownership":
      return [{ title: t("Manage Unsafe Repositories"), command: "git.manageUnsafeRepositories" }];
    default:
      if (typeof details.file !== "string") return [];
      return [
        { title: t("Open File"), command: "vscode.open", args: [vscode.Uri.file(details.file)] },
      ];
  }
}
