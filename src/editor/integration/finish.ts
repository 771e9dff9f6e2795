import type * as vscode from "vscode";
import type { IntegrationReport, Strategy } from "../../core/manager";
import { invalid, t } from "../../core/shared";
import { exists } from "../../core/system";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { removeWorktrees, type RemoveChoices } from "../removal/remove-flow";
import { chooseWorktree, chooseWorktrees, type Some } from "../ui/choose";
import { showInfo } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { showFailure, summaryOf } from "./report";
import type { Runner } from "./runner";

const LAST_STRATEGY = "integration.strategy";

/** Integrate, and Merge and Remove. */
export function addFinishCommands(editor: Editor, runner: Runner): void {
  const integrate = async (
    rows: Some<WorktreeRow>,
    how: { strategy: Strategy; mayLeaveOut: boolean },
    afterwards: (report: IntegrationReport) => Promise<void> | void,
  ): Promise<void> => {
    const { strategy, mayLeaveOut } = how;
    const report = await runner.run({
      title: t("Integrating {0}", rows.map(({ worktree }) => worktree.name).join(", ")),
      rows,
      mayLeaveOut,
      work: async (choice, controls) => {
        const { integration } = rows[0].project.manager;
        const report = await integration.integrate(
          rows.map(idOf),
          { ...choice, strategy },
          controls,
        );
        // Whether setup is needed, and with it its approval, shows only on the way.
        if (report.error?.code === "approval_needed") throw report.error;
        return report;
      },
    });
    const again = (): Promise<void> => integrate(rows, how, afterwards);
    if (report.error) editor.inBackground(showFailure(editor, runner, report, again));
    else await afterwards(report);
  };

  editor.command("integrate", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktrees to integrate"),
      accepts: isWorkable,
      preferCurrent: true,
      canPickMany: true,
    });
    if (rows.some(({ project }) => project !== rows[0].project)) {
      throw invalid("several_repositories", t("Choose worktrees of one repository."));
    }
    await integrate(rows, { strategy: await chooseStrategy(editor), mayLeaveOut: true }, (report) =>
      editor.inBackground(offerToRemove(editor, rows, report)),
    );
  });

  editor.command("mergeAndRemove", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to merge and remove"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    await integrate([row], { strategy: "merge", mayLeaveOut: false }, (report) =>
      removeMerged(editor, row, report),
    );
  });
}

async function removeMerged(
  editor: Editor,
  row: WorktreeRow,
  report: IntegrationReport,
): Promise<void> {
  const reason = summaryOf(report);
  const removed = report.integrations.some(({ outcome }) => outcome === "landed")
    ? t("Its worktree was removed. Undo brings back only the worktree: the merge stays.")
    : t("Its worktree was removed.");
  try {
    await removeLanded(editor, [row], { reason, notice: `${reason} ${removed}` });
  } finally {
    // Otherwise the notice of the removal has said it.
    if (exists(row.worktree.path)) void showInfo(reason);
  }
}

/** What has landed is usually finished, and saying so should take one click. */
async function offerToRemove(
  editor: Editor,
  rows: Some<WorktreeRow>,
  report: IntegrationReport,
): Promise<void> {
  if (await showInfo(summaryOf(report), t("Complete and Remove")))
    await editor.guarded(() => removeLanded(editor, rows));
}

async function removeLanded(
  editor: Editor,
  landed: Some<WorktreeRow>,
  choices: RemoveChoices = {},
): Promise<void> {
  const [{ project }] = landed;
  await project.refresh();
  const rows = landed.flatMap(({ worktree }) => project.rowAt(worktree.path) ?? []);
  await removeWorktrees(editor, rows, { ...choices, task: "unless_unmerged" });
}

/** The one that was used last comes first. */
async function chooseStrategy({ context }: Editor): Promise<Strategy> {
  const items: (vscode.QuickPickItem & { strategy: Strategy })[] = [
    { strategy: "merge", label: t("Merge"), description: t("Keep its commits as they are") },
    { strategy: "squash", label: t("Squash"), description: t("Make one commit of it all") },
    {
      strategy: "rebase",
      label: t("Rebase"),
      description: t("Replay its commits on top of the target"),
    },
    {
      strategy: "cherry-pick",
      label: t("Cherry-Pick"),
      description: t("Copy its commits, noting where each came from"),
    },
  ];
  const last = context.workspaceState.get<Strategy>(LAST_STRATEGY);
  items.sort((a, b) => Number(b.strategy === last) - Number(a.strategy === last));
  const { strategy } = await pickOne(items, t("Choose how to integrate"));
  await context.workspaceState.update(LAST_STRATEGY, strategy);
  return strategy;
}
