import * as vscode from "vscode";
import type { AttemptReport } from "../../core/manager";
import { formatSeconds, invalid, shorten, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { inertLabel } from "../ui/inert-text";
import { dotted, taskLabel } from "../ui/labels";
import { withSpinner } from "../ui/messages";
import { iconButton, pickOne, pickWithButtons } from "../ui/prompts";
import { chooseAttempt } from "./choose";

type Item = vscode.QuickPickItem & { row: WorktreeRow };

/** Lists a task's attempts side by side. Each can be reviewed, compared with another or chosen. */
export async function compareAttempts(editor: Editor, project: Project, id: number): Promise<void> {
  const { attempts, tasks } = project.manager;
  const [found] = await withSpinner(t("Comparing the attempts"), () =>
    Promise.all([attempts.compare(id), project.refresh()]),
  );
  const items = found.flatMap((attempt) => {
    const row = project.rowAt(attempt.path);
    return row ? [{ ...itemOf(attempt), row }] : [];
  });
  if (items.length === 0) throw invalid("nothing_to_choose", t("Task #{0} has no attempts.", id));

  const [diff, choose] = [
    iconButton("git-compare", t("Compare with Another Attempt")),
    iconButton("check", t("Choose This Attempt")),
  ];
  const buttons = items.length > 1 ? [diff, choose] : [choose];
  const { item, button } = await pickWithButtons(
    items.map((it) => ({ ...it, buttons })),
    {
      title: t("Attempts at {0}", taskLabel(tasks.get(id))),
      placeholder: t("Pick an attempt to review its changes"),
      keepOrder: true,
    },
  );
  const { row } = item;
  if (button === choose) await chooseAttempt(editor, row);
  else if (button === diff) await compareWithAnother(row, items);
  else await vscode.commands.executeCommand("worktreeTasks.review", row);
}

async function compareWithAnother(row: WorktreeRow, items: readonly Item[]): Promise<void> {
  const others = items.filter((it) => it.row !== row);
  const other =
    (others.length === 1 && others[0]) ||
    (await pickOne(others, t("Choose the attempt to compare with {0}", row.worktree.name)));
  await vscode.commands.executeCommand("worktreeTasks.compare", row, [row, other.row]);
}

function itemOf(attempt: AttemptReport): vscode.QuickPickItem {
  const { name, chosen, agent, outcome, verified, seconds, cost_usd, summary } = attempt;
  const isBad = verified === "failed" || ![null, "done", "running"].includes(outcome);
  const icon = isBad ? "warning" : verified === "passed" ? "pass" : "git-branch";
  const facts = dotted(
    chosen && t("chosen"),
    agent,
    outcomeLabel(attempt),
    sizeLabel(attempt),
    verifyLabel(attempt),
    seconds !== null && formatSeconds(seconds),
    cost_usd !== null && `$${cost_usd.toFixed(2)}`,
  );
  // The facts get a line of their own, where a long name cannot cut them off.
  return {
    label: `$(${icon}) ${inertLabel(name)}`,
    description: inertLabel(shorten(summary?.replace(/\s+/g, " ") ?? "", 200)),
    detail: inertLabel(facts),
  };
}

function outcomeLabel({ outcome }: AttemptReport): string | null {
  return (
    outcome &&
    {
      done: null,
      running: t("still at work"),
      failed: t("agent failed"),
      timed_out: t("timed out"),
      needs_permission: t("needs a permission"),
      stopped: t("stopped"),
    }[outcome]
  );
}

function sizeLabel({ files, insertions, deletions }: AttemptReport): string {
  if (files === null) return t("Its changes could not be read");
  if (files === 0) return t("no changes");
  const count = files === 1 ? t("1 changed file") : t("{0} changed files", files);
  return `${count} +${insertions} −${deletions}`;
}

function verifyLabel({ verified }: AttemptReport): string {
  return {
    passed: t("verified"),
    failed: t("verify failed"),
    stale: t("changed since verify"),
    none: t("not verified"),
    unknown: t("not verified"),
  }[verified];
}
