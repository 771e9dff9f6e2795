import * as vscode from "vscode";
import type { Update, UpdateResult } from "../../core/manager";
import { cancelled, invalid, linesOf, printable, t, toWtaskError } from "../../core/shared";
import { Editor } from "../editor";
import { Project, type WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { sendButton, sendFailureToAgent } from "../steering/send";
import { chooseProject, chooseWorktree, chooseWorktrees, type Some } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { someOf } from "../ui/labels";
import { ask, showInfo, showWarning, withProgress } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { saveFirst } from "../ui/save-first";
import { resolveConflicts } from "./merge-editor";
import { noteUri } from "./revisions";
import { Runner } from "./runner";

/** Update from main, Update All and Undo Update. */
export function addUpdateCommands(editor: Editor, runner: Runner): void {
  editor.command("updateFromTarget", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree to update"),
      accepts: (it) => isWorkable(it) && it.worktree.target !== null,
      preferCurrent: true,
    });
    const [row] = rows;
    const { project } = row;
    if (rows.some((it) => it.project !== project)) {
      throw invalid("several_repositories", t("Choose worktrees of one repository."));
    }
    const rebase =
      (args[1] as { rebase?: boolean } | undefined)?.rebase ?? (await chooseRebase(rows));
    const { integration } = project.manager;
    const job = { title: t("Updating {0}", namesOf(rows)), rows, mayLeaveOut: !rebase };
    if (rows.length > 1) {
      const results = await runner.run({
        ...job,
        work: (_choice, controls) =>
          integration.updateSeveral(rows.map(idOf), { rebase }, controls),
      });
      editor.inBackground(showResults(editor, project, results));
      return;
    }
    const update = await runner.run({
      ...job,
      work: async (choice, controls) => {
        const attempt = (trust?: string): Promise<Update> =>
          integration.updateFromTarget(idOf(row), { ...choice, rebase, trust }, controls);
        return attempt().catch(async (error: unknown) => attempt(await askToTrust(error)));
      },
    });
    editor.inBackground(showUpdate(editor, row, update));
  });

  editor.command("updateAll", async (...args) => {
    const project = await chooseProject(editor.model, args);
    const [first, ...rest] = project.rows.filter(isWorkable);
    if (!first) return void showInfo(t("There is no worktree to update."));
    const results = await runner.run({
      title: t("Updating all worktrees"),
      rows: [first, ...rest],
      work: (_choice, controls) => project.manager.integration.updateAll({}, controls),
    });
    editor.inBackground(showResults(editor, project, results));
  });

  editor.command("undoUpdate", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree whose update to undo"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    await undo(editor, row.project, [row.worktree.path]);
  });
}

/** Gives the pull request's new commit, if that stopped the update and the user trusts it. */
async function askToTrust(error: unknown): Promise<string> {
  const { code, message, details } = toWtaskError(error);
  if (code !== "untrusted_code" || typeof details.commit !== "string") throw error;
  const question = t("Trust the pull request up to commit {0}?", details.commit.slice(0, 8));
  if (!(await ask(question, message, t("Trust and Update")))) throw cancelled();
  return details.commit;
}

function namesOf(rows: readonly WorktreeRow[]): string {
  return someOf(
    rows.map(({ worktree }) => worktree.name),
    3,
  );
}

async function chooseRebase(rows: Some<WorktreeRow>): Promise<boolean> {
  const source = [...new Set(rows.map(({ worktree }) => worktree.parent ?? worktree.target))].join(
    ", ",
  );
  const items = [
    { label: inertLabel(t("Merge {0} into This Branch", source)), rebase: false },
    {
      label: inertLabel(t("Rebase onto {0}", source)),
      description: t("Rewrites this branch's commits"),
      rebase: true,
    },
  ];
  return (await pickOne(items, t("Choose how to update {0}", namesOf(rows)))).rebase;
}

export async function showUpdate(editor: Editor, row: WorktreeRow, update: Update): Promise<void> {
  const message = describe({ ...update, reason: null });
  if (update.outcome === "up_to_date" || update.outcome === "detached")
    return void showInfo(message);
  if (update.outcome === "updated") {
    if (await showInfo(message, t("Undo")))
      await editor.guarded(() => undo(editor, row.project, [update.path]));
    return;
  }
  const open = t("Open Worktree");
  const answer = showWarning(message, ...(row.current ? [] : [open]), ...sendButton(row));
  const sendIfChosen = async (): Promise<void> => {
    if (![open, undefined].includes(await answer))
      await editor.guarded(() => sendFailureToAgent(editor, row));
  };
  editor.inBackground(sendIfChosen());
  if (!row.current && (await answer) !== open) return;
  await editor.guarded(() => resolveConflicts(editor, row));
}

async function undo(editor: Editor, project: Project, paths: string[]): Promise<void> {
  await saveFirst(paths.flatMap((path) => project.rowAt(path) ?? []));
  const results = await withProgress(t("Undoing the update"), (controls) =>
    project.manager.integration.undoUpdates(paths, controls),
  );
  editor.inBackground(showResults(editor, project, results));
}

/** Those that were left are listed in a tab, which stays and has room for each reason. */
async function showResults(
  editor: Editor,
  project: Project,
  results: readonly UpdateResult[],
): Promise<void> {
  const having = (...outcomes: UpdateResult["outcome"][]): UpdateResult[] =>
    results.filter(({ outcome }) => outcomes.includes(outcome));
  const [updated, undone, left] = [
    having("updated"),
    having("undone"),
    having("conflicts", "skipped", "failed"),
  ];
  if (left.length > 0) {
    const lines = [...left, ...results.filter((it) => !left.includes(it))].flatMap((it) =>
      linesOf(describe(it)),
    );
    const uri = noteUri(
      vscode.Uri.file(`/${t("Update Report")}`),
      `${lines.map(printable).join("\n")}\n`,
    );
    await vscode.window.showTextDocument(uri, { preview: false });
  }
  const names = (some: UpdateResult[]): string =>
    someOf(
      some.map(({ name }) => name),
      5,
    );
  const summary = [
    updated.length > 0 && t("Updated {0}.", names(updated)),
    undone.length > 0 && t("Undid the update of {0}.", names(undone)),
    left.length > 0 && t("The report says what stopped {0}.", names(left)),
  ].filter(Boolean);
  const message = summary.join(" ") || t("There was nothing to update.");
  const show = left.length > 0 ? showWarning : showInfo;
  if (await show(message, ...(updated.length > 0 ? [t("Undo")] : []))) {
    await editor.guarded(() =>
      undo(
        editor,
        project,
        updated.map(({ path }) => path),
      ),
    );
  }
}

function describe({ name, source, outcome, files, reason }: UpdateResult): string {
  const why = reason?.message.replaceAll("\n", "\n  ") ?? "";
  return {
    updated: t('Updated "{0}" from {1}.', name, source ?? ""),
    up_to_date: t('"{0}" already has all of {1}.', name, source ?? ""),
    conflicts: t(
      'Resolve the conflicts in "{0}", and then finish in Source Control: {1}',
      name,
      someOf(files, 5),
    ),
    detached: t('Detached "{0}". It keeps all of its commits.', name),
    undone: t("Undid the update of {0}.", name),
    skipped: t('"{0}" was left as it is. {1}', name, why),
    failed: t('"{0}" failed. {1}', name, why),
  }[outcome];
}
