import * as vscode from "vscode";
import type { Integration } from "../../core/manager";
import { hasErrorCode, linesOf, printable, t, type WtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import { sendButton, sendFailureToAgent } from "../steering/send";
import { reportError } from "../ui/errors";
import { showError, showWarning } from "../ui/messages";
import { noteUri } from "./revisions";

export function summaryOf(integrations: readonly Integration[]): string {
  return integrations.map(describe).join(" ");
}

/** Opens a read-only tab: each outcome, then each worktree's error and output under its name. */
export async function openReport(
  integrations: readonly Integration[],
  outputs: ReadonlyMap<string, string>,
): Promise<void> {
  const blocks = integrations.flatMap(({ name, error }) => {
    const parts = [error && wrapped(error.message), outputs.get(name)?.trim()].filter(Boolean);
    return parts.length > 0 ? ["", headingOf(name), ...linesOf(parts.join("\n\n"))] : [];
  });
  const text = [...integrations.map(describe), ...blocks, ""].map(printable).join("\n");
  const uri = noteUri(vscode.Uri.file(`/${t("Merge Report")}`), text);
  await vscode.window.showTextDocument(uri, { preview: false });
}

/** A plain text editor does not wrap lines by itself. */
function wrapped(text: string): string {
  return text.replace(/(.{60,90}) (?=.{10})/g, "$1\n");
}

export function headingOf(name: string): string {
  return `== ${printable(name)} ==`;
}

/** Says why an integration failed, and offers the next step. `again` repeats the command. */
export async function showFailure(
  editor: Editor,
  integration: Integration,
  again: () => Promise<void>,
): Promise<void> {
  const { error } = integration;
  if (!error) return;
  if (hasErrorCode(error, "integration_conflict", "verify_failed")) {
    await offerToUpdate(editor, integration, error);
  } else if (error.code === "target_moved") {
    if (await showWarning(error.message, t("Merge Again"))) await editor.guarded(again);
  } else {
    await reportError(editor.log, error);
  }
}

async function offerToUpdate(
  editor: Editor,
  { path, strategy, target }: Integration,
  error: WtaskError,
): Promise<void> {
  const row = editor.model.projects.map((project) => project.rowAt(path)).find(Boolean);
  const update = t(
    "Update from {0}",
    printable(row?.worktree.parent ?? row?.worktree.target ?? target),
  );
  const chosen = await showError(error.message, update, ...sendButton(row));
  if (!chosen) return;
  if (row && chosen !== update) {
    const failure = error.code === "verify_failed" ? { error, mergedWith: target } : {};
    await editor.guarded(() => sendFailureToAgent(editor, row, failure));
    return;
  }
  // Copying commits leaves a merge out, and with it the resolved conflicts.
  const rebase = strategy === "rebase" || strategy === "cherry-pick";
  await vscode.commands.executeCommand("worktreeTasks.updateFromTarget", path, { rebase });
}

function describe(integration: Integration): string {
  const { target, upstream } = integration;
  const outcome = outcomeOf(integration);
  return upstream
    ? `${outcome} ${t("{0} also got the commits of {1}.", target, upstream)}`
    : outcome;
}

function outcomeOf({ name, target, outcome, verified, waits_for }: Integration): string {
  return {
    landed: verified
      ? t('"{0}" is verified and in {1}.', name, target)
      : t(
          '"{0}" is in {1}. It was not verified, because no verify commands are configured.',
          name,
          target,
        ),
    nothing_new: t('"{0}" has nothing that {1} lacks.', name, target),
    failed: t('"{0}" was not merged.', name),
    skipped:
      waits_for.length > 0
        ? t('"{0}" was not tried, because it builds on {1}.', name, waits_for.join(", "))
        : t('"{0}" was not tried.', name),
  }[outcome];
}
