import * as vscode from "vscode";
import type { Integration, IntegrationReport, Strategy } from "../../core/manager";
import { hasErrorCode, invalid, toWtaskError, type WtaskError } from "../../core/shared/errors";
import { exists } from "../../core/shared/files";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { idOf, isLinked, isWorkable, type WorktreeRow } from "../model/rows";
import { completingIfAt, removeWorktrees } from "../removal/remove-flow";
import { chooseWorktree, chooseWorktrees, type Some } from "../ui/choose";
import { reportError } from "../ui/errors";
import { showError, showInfo, showWarning } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import type { Runner } from "./runner";

const LAST_STRATEGY = "integration.strategy";

export function addFinishCommands(editor: Editor, runner: Runner): void {
  const integrate = (
    rows: Some<WorktreeRow>,
    strategy: Strategy,
    mayLeaveOut: boolean,
  ): Promise<IntegrationReport> =>
    runner.run({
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

  editor.command("verify", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree to verify"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    for (const row of rows) await verify(editor, runner, row);
  });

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
    const report = await integrate(rows, await chooseStrategy(editor), true);
    editor.inBackground(
      report.error
        ? showReport(editor, runner, report)
        : offerToRemove(editor, rows[0].project, report),
    );
  });

  editor.command("mergeAndRemove", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to merge and remove"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    const report = await integrate([row], "merge", false);
    try {
      if (!report.error) await removeMerged(editor, row, report);
    } finally {
      // Otherwise the notice of the removal has said it.
      if (exists(row.worktree.path)) editor.inBackground(showReport(editor, runner, report));
    }
  });
}

async function removeMerged(
  editor: Editor,
  row: WorktreeRow,
  { integrations }: IntegrationReport,
): Promise<void> {
  await row.project.refresh();
  const reason = integrations.map(describe).join(" ");
  const removed = t(
    "Its worktree was removed. Undo brings back only the worktree: the merge stays.",
  );
  const hasMerged = integrations.some(({ outcome }) => outcome === "landed");
  await removeWorktrees(editor, [row.project.rowAt(row.worktree.path) ?? row], {
    reason,
    task: "complete",
    notice: `${reason} ${hasMerged ? removed : t("Its worktree was removed.")}`,
  });
}

/** What has landed is usually finished, and saying so should take one click. */
async function offerToRemove(
  editor: Editor,
  project: Project,
  { integrations }: IntegrationReport,
): Promise<void> {
  await project.refresh();
  const landed = integrations.flatMap(({ path }) => project.rowAt(path) ?? []);
  if (!(await showInfo(integrations.map(describe).join(" "), t("Complete and Remove")))) return;
  await editor.guarded(async () => {
    await project.refresh();
    const rows = landed.flatMap(({ worktree }) => project.rowAt(worktree.path) ?? []);
    await removeWorktrees(editor, rows.filter(isLinked), {
      task: completingIfAt(landed.map(({ worktree }) => worktree)),
    });
  });
}

async function verify(editor: Editor, runner: Runner, row: WorktreeRow): Promise<void> {
  const { name } = row.worktree;
  try {
    const { state } = await runner.run({
      title: t("Verifying {0}", name),
      rows: [row],
      work: (_, controls) => row.project.manager.integration.verify(idOf(row), controls),
    });
    if (state === "passed") void showInfo(t('"{0}" passed.', name));
    if (state === "stale")
      void showWarning(t('"{0}" passed, but its files changed meanwhile. Verify it again.', name));
    if (state === "none") editor.inBackground(offerToConfigure(row));
  } catch (error) {
    if (!hasErrorCode(error, "verify_failed")) throw error;
    runner.showOutput();
    void showError(toWtaskError(error).message);
  }
}

async function offerToConfigure(row: WorktreeRow): Promise<void> {
  const message = t(
    '"{0}" was not verified, because no verify commands are configured.',
    row.worktree.name,
  );
  if (await showInfo(message, t("Configure")))
    await vscode.commands.executeCommand("worktreeTasks.init", row);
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

async function showReport(
  editor: Editor,
  runner: Runner,
  { integrations, error }: IntegrationReport,
): Promise<void> {
  // A single failure speaks for itself.
  if (!error || integrations.length > 1) void showInfo(integrations.map(describe).join(" "));
  if (!error) return;
  if (hasErrorCode(error, "verify_failed", "setup_failed")) runner.showOutput();
  const stopped = integrations.find(({ outcome }) => outcome === "failed");
  if (stopped && hasErrorCode(error, "integration_conflict", "verify_failed"))
    await offerToUpdate(stopped, error);
  else await reportError(editor.log, error);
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
