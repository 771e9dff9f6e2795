import type * as vscode from "vscode";
import type { Integration, Strategy } from "../../core/manager";
import { hasErrorCode, invalid, t } from "../../core/shared";
import { exists } from "../../core/system";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isWorkable } from "../model/rows";
import { removeWorktrees, type RemoveChoices } from "../removal/remove-flow";
import { chooseWorktree, chooseWorktrees } from "../ui/choose";
import { showError, showInfo } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { Queue } from "./queue";
import { openReport, showFailure, summaryOf } from "./report";
import type { Runner } from "./runner";

const LAST_STRATEGY = "integration.strategy";

/** Integrate, and Merge and Remove. */
export function addFinishCommands(editor: Editor, runner: Runner): void {
  const integrate = async (queue: Queue, afterwards: () => Promise<void> | void): Promise<void> => {
    await queue.run();
    const { integrations } = queue;
    const errors = integrations.flatMap(({ error }) => error ?? []);
    if (errors.length === 0) return afterwards();
    const again = (): Promise<void> => integrate(queue, afterwards);
    for (const it of integrations) editor.inBackground(showFailure(editor, it, again));
    if (integrations.length === 1) {
      if (hasErrorCode(errors[0], "verify_failed", "setup_failed", "hook_failed"))
        runner.showOutput();
    } else if (queue.landed.length > 0 || errors.some(({ code }) => code !== "cancelled")) {
      editor.inBackground(offerToRemoveSome(editor, queue));
      await openReport(integrations, queue.outputs);
    }
  };

  editor.command("integrate", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktrees in the order in which to merge them"),
      accepts: isWorkable,
      preferCurrent: true,
      canPickMany: true,
      inOrder: true,
    });
    if (rows.some(({ project }) => project !== rows[0].project)) {
      throw invalid("several_repositories", t("Choose worktrees of one repository."));
    }
    const strategy = await chooseStrategy(editor);
    const queue = new Queue(runner, rows, { strategy, mayLeaveOut: true });
    await integrate(queue, () => editor.inBackground(offerToRemove(editor, queue)));
  });

  editor.command("mergeAndRemove", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to merge and remove"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    const queue = new Queue(runner, [row], { strategy: "merge", mayLeaveOut: false });
    await integrate(queue, () => removeMerged(editor, row, queue.integrations));
  });
}

async function removeMerged(
  editor: Editor,
  row: WorktreeRow,
  integrations: readonly Integration[],
): Promise<void> {
  const reason = summaryOf(integrations);
  const removed = integrations.some(({ outcome }) => outcome === "landed")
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
async function offerToRemove(editor: Editor, queue: Queue): Promise<void> {
  const { integrations, landed, outputs } = queue;
  const [remove, report] = [t("Complete and Remove"), t("Show Report")];
  const buttons = integrations.length > 1 ? [remove, report] : [remove];
  let answer = await showInfo(summaryOf(integrations), ...buttons);
  if (answer === report) {
    await openReport(integrations, outputs);
    answer = await showInfo(summaryOf(integrations), remove);
  }
  if (answer === remove) await editor.guarded(() => removeLanded(editor, landed));
}

/** As an error, because VS Code hides any other notification after a few seconds. */
async function offerToRemoveSome(editor: Editor, { rows, landed }: Queue): Promise<void> {
  if (landed.length === 0) return;
  const namesOf = (some: WorktreeRow[]): string => some.map((it) => it.worktree.name).join(", ");
  const left = rows.filter((row) => !landed.includes(row));
  const message = t("Merged: {0}. Not merged: {1}.", namesOf(landed), namesOf(left));
  if (await showError(message, t("Complete and Remove")))
    await editor.guarded(() => removeLanded(editor, landed));
}

async function removeLanded(
  editor: Editor,
  landed: readonly WorktreeRow[],
  choices: RemoveChoices = {},
): Promise<void> {
  await landed[0]?.project.refresh();
  const rows = landed.flatMap(({ project, worktree }) => project.rowAt(worktree.path) ?? []);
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
      description: t("Replay its commits on top of the target branch"),
    },
    {
      strategy: "cherry-pick",
      label: t("Cherry-Pick"),
      description: t("Copy its commits, noting where each came from"),
    },
  ];
  const last = context.workspaceState.get<Strategy>(LAST_STRATEGY);
  items.sort((a, b) => Number(b.strategy === last) - Number(a.strategy === last));
  const { strategy } = await pickOne(items, t("Choose how to merge"));
  await context.workspaceState.update(LAST_STRATEGY, strategy);
  return strategy;
}
