import { dirname } from "node:path";
import * as vscode from "vscode";
import type { CleanupEntry, DoctorProblem, DoctorReport } from "../../core/manager";
import { cancelled, printable, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";
import { removeWorktrees } from "../removal/remove-flow";
import { chooseProject, chooseWorktree } from "../ui/choose";
import { ask, showInfo, withSpinner } from "../ui/messages";
import { askFolder } from "./places";

/** Repair, Prune, and Check and Repair. */
export function addHealthCommands(editor: Editor): void {
  editor.command("repair", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Repair which worktree?"),
      accepts: ({ worktree }) => worktree.health !== "ok",
    });
    if (row.worktree.health === "partial") await checkAndRepair(editor, row.project);
    else await reconnect(editor, row);
  });
  editor.command("prune", async (...args) =>
    prune(editor, await chooseProject(editor.model, args)),
  );
  editor.command("doctor", async (...args) =>
    checkAndRepair(editor, await chooseProject(editor.model, args)),
  );
}

async function reconnect(editor: Editor, row: WorktreeRow): Promise<void> {
  const { upkeep } = row.project.manager;
  const { name, path, key } = row.worktree;
  let result = await upkeep.repair();
  if (result.remaining.some((it) => it.key === key && it.path === path)) {
    const [locate, forget] = [t("Locate Folder…"), t("Prune")];
    const detail = t("It was at {0}. If that is on an unplugged disk, plug it in again.", path);
    const answer = await ask(t('The folder of "{0}" was not found.', name), detail, locate, forget);
    if (answer === forget) return removeLost(editor, row);
    if (answer !== locate) return;
    const folder = await askFolder(t('Where is "{0}" now?', name), t("Repair"), dirname(path));
    result = await upkeep.repair(folder, idOf(row));
  }
  const lines = result.repaired.map((it) => t('Repaired "{0}".', it.name));
  editor.inBackground(showInfo(lines.join(" ") || t("Nothing needed repair.")));
}

/** The user has just been told that its folder is missing, and is asked only about anything else. */
async function removeLost(editor: Editor, row: WorktreeRow): Promise<void> {
  const [plan] = await row.project.manager.removal.plan([idOf(row)]);
  const at_risk = plan?.verdict.at_risk.filter(({ kind }) => kind === "folder_missing") ?? [];
  const approved = plan && { ...plan, verdict: { ...plan.verdict, at_risk } };
  await removeWorktrees(editor, [row], { approved, stayIfKept: true });
}

async function prune(editor: Editor, project: Project): Promise<void> {
  const { removable, skipped } = await project.manager.upkeep.prune();
  const locked = skipped.filter(({ path }) => project.rowAt(path)?.worktree.locked);
  const reasons = locked.map(({ name, reason }) => `${name}: ${reason}`);
  // Removing them shows what stands in the way, with a button for it.
  const doubtful = project.rows.filter((row) =>
    skipped.some((it) => !locked.includes(it) && (it.key ?? it.path) === idOf(row)),
  );
  if (removable.length > 0) await confirmAndPrune(editor, project, removable, reasons);
  else if (doubtful.length === 0) {
    editor.inBackground(showInfo([t("There is nothing to prune."), ...reasons].join("\n")));
  }
  await removeWorktrees(editor, doubtful, { stayIfKept: true });
}

async function confirmAndPrune(
  editor: Editor,
  project: Project,
  removable: CleanupEntry[],
  reasons: string[],
): Promise<void> {
  const question =
    removable.length === 1
      ? t("Prune 1 worktree whose folder is missing?")
      : t("Prune {0} worktrees whose folders are missing?", removable.length);
  const detail = [
    removable.map(({ name, path }) => printable(`${name}: ${path}`)).join("\n"),
    t("Branches stay. If a folder is only on an unplugged disk, lock its worktree instead."),
    t("If a folder was moved, repair its worktree instead."),
    ...reasons,
  ].join("\n\n");
  if (!(await ask(question, detail, t("Prune")))) throw cancelled();
  const names = removable.map(({ key, path }) => key ?? path);
  const { removed, skipped } = await project.manager.upkeep.prune({ names, apply: true });
  const lines = [
    ...removed.map(({ name }) => t('Pruned "{0}".', name)),
    ...skipped.map(({ name, reason }) => `${name}: ${reason}`),
  ];
  editor.inBackground(showInfo(lines.join("\n")));
}

async function checkAndRepair(editor: Editor, project: Project): Promise<void> {
  const { upkeep } = project.manager;
  const run = (fix: boolean): Promise<DoctorReport> =>
    withSpinner(t("Check and Repair"), () => upkeep.doctor({ fix }));
  let { problems } = await run(false);
  let outcome = t("No problems were found.");
  if (problems.some(({ fixable }) => fixable)) {
    if (!(await ask(countOf(problems), listOf(problems), t("Repair")))) return;
    ({ problems } = await run(true));
    outcome = t("Everything was repaired.");
  }
  if (problems.length === 0) editor.inBackground(showInfo(outcome));
  else await offerDecisions(project, problems);
}

/** What is left needs the user's knowledge: where a folder went, or that a process has ended. */
async function offerDecisions(project: Project, problems: DoctorProblem[]): Promise<void> {
  const held = problems.filter(({ code }) => ["lock_unchecked", "lease_unchecked"].includes(code));
  const lost = problems.find(({ code }) => ["folder_missing", "folder_replaced"].includes(code));
  const [release, locate] = [t("That Process Has Ended"), t("Locate or Prune…")];
  const buttons = [...(lost ? [locate] : []), ...(held.length > 0 ? [release] : [])];
  const answer = await ask(countOf(problems), listOf(problems), ...buttons);
  if (answer === locate) await vscode.commands.executeCommand("worktreeTasks.repair", lost?.path);
  if (answer !== release) return;
  for (const { path } of held) await project.manager.upkeep.breakLease(path ?? undefined);
}

function countOf({ length }: DoctorProblem[]): string {
  return length === 1 ? t("1 problem was found.") : t("{0} problems were found.", length);
}

function listOf(problems: DoctorProblem[]): string {
  return problems
    .map(({ message, error }) => (error ? `${message}\n${error}` : message))
    .join("\n\n");
}
