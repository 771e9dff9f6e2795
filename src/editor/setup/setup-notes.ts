import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isUsable } from "../model/rows";
import { WARNING_ICON } from "../ui/labels";

export function setupNotes(row: WorktreeRow): RowNote[] {
  const { worktree } = row;
  if (!isUsable(row)) return [];
  if (isSettingUp(worktree)) {
    const step = worktree.setup?.state === "running" ? worktree.setup.step : null;
    const tooltip = step ? t("Setup is running {0}", step) : t("Setup is running");
    return [
      {
        text: t("setting up…"),
        tooltip,
        icon: new vscode.ThemeIcon("loading~spin"),
        statusBar: "$(loading~spin)",
      },
    ];
  }
  const problem = setupProblem(worktree);
  if (!problem) return worktree.packages === "outdated" ? [outdatedNote(worktree)] : [];
  const note = { text: problem.label, tooltip: problem.sentence };
  if (worktree.setup?.state !== "failed") return [note];
  return [{ ...note, icon: WARNING_ICON, statusBar: "$(warning)" }];
}

function outdatedNote(worktree: Worktree): RowNote {
  return {
    text: t("packages outdated"),
    tooltip: outdatedSentence(worktree),
    statusBar: "$(package)",
    flags: ["outdated"],
  };
}

export function outdatedSentence({ name }: Worktree): string {
  return t("The packages in {0} have not been installed from its current lock file.", name);
}

export function isSettingUp({ used_by }: Worktree): boolean {
  return used_by.some(({ kind }) => kind === "setup");
}

/** Why a worktree whose setup is not running may not be ready. */
export function setupProblem({
  name,
  setup,
  pull_request,
}: Worktree): { label: string; sentence: string } | undefined {
  if (pull_request?.trusted === false) {
    const sentence = t(
      "Pull request {0} gets no ignored files and no setup until you trust it.",
      pull_request.number,
    );
    return { label: t("not trusted"), sentence };
  }
  if (!setup || setup.state === "done") return undefined;
  if (setup.state === "pending")
    return { label: t("not set up"), sentence: t("Setup has not run in {0}.", name) };
  if (setup.state !== "failed")
    return { label: t("setup stopped"), sentence: t("Setup in {0} stopped before its end.", name) };
  const sentence = setup.step
    ? t('Setup in {0} failed at "{1}".', name, setup.step)
    : t("Setup could not provide all files in {0}.", name);
  return { label: t("setup failed"), sentence };
}
