import * as vscode from "vscode";
import { cancelled, invalid, printable, t } from "../../core/shared";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { isOwn, mostRecentFirst, worktreeOfTask } from "../model/rows";
import type { WorkspaceModel } from "../model/workspace-model";
import { inertLabel } from "./inert-text";
import { dotted, stateLabel, taskLabel } from "./labels";
import { pickInOrder } from "./pick-in-order";
import { pickOne } from "./prompts";

// What a command acts on: the rows that it was called with, or else the user's pick.

export type Some<T> = [T, ...T[]];

export interface Choice<Row> {
  placeholder: string;
  accepts: (row: Row) => boolean;
  /** From the palette, take the window's own worktree without asking. */
  preferCurrent?: boolean;
  canPickMany?: boolean;
  /** The order of several matters, so they are listed oldest first and come as they were ticked. */
  inOrder?: boolean;
}

/** `args` are a tree's (clicked row, selection), a row of either view, or a worktree's path. */
export async function chooseWorktrees(
  model: WorkspaceModel,
  args: unknown[],
  choice: Choice<WorktreeRow>,
): Promise<Some<WorktreeRow>> {
  const given = givenRows(args).flatMap((arg) => worktreeRowOf(model, arg) ?? []);
  if (given.length > 0) return atLeastOne(given.filter(choice.accepts));
  const active = model.activeRow;
  if (choice.preferCurrent && args.length === 0 && active && choice.accepts(active))
    return [active];
  const rows = mostRecentFirst(model.rows.filter(choice.accepts));
  rows.sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  if (choice.inOrder)
    rows.sort((a, b) => (a.worktree.created_at ?? 0) - (b.worktree.created_at ?? 0));
  return pickRows(rows, choice, (row) => worktreeItem(model, row));
}

/** For a command that takes one row: the one that was clicked, whatever else is selected. */
export async function chooseWorktree(
  model: WorkspaceModel,
  args: unknown[],
  choice: Omit<Choice<WorktreeRow>, "canPickMany">,
): Promise<WorktreeRow> {
  const [row] = await chooseWorktrees(model, args.slice(0, 1), choice);
  return row;
}

export async function chooseTasks(
  model: WorkspaceModel,
  args: unknown[],
  choice: Omit<Choice<TaskRow>, "preferCurrent">,
): Promise<Some<TaskRow>> {
  const selected = givenRows(args).flatMap((arg) => taskRowOf(arg) ?? []);
  // The lines below a task stand for it too.
  const given = [...new Map(selected.map((row) => [row.task, row])).values()];
  if (given.length > 0) return atLeastOne(given.filter(choice.accepts));
  const rows = model.projects.flatMap(taskRowsOf).filter(choice.accepts).reverse();
  return pickRows(rows, choice, ({ task }) => ({
    label: inertLabel(taskLabel(task)),
    description: inertLabel(dotted(task.worktree, task.owner)),
  }));
}

export async function chooseProject(model: WorkspaceModel, args: unknown[] = []): Promise<Project> {
  const given = (args[0] as { project?: Project } | undefined)?.project;
  if (given) return given;
  const [first, second] = model.projects;
  if (!first) {
    throw (
      model.problem ?? invalid("not_a_repository", t("Open a folder that is in a git repository."))
    );
  }
  if (!second) return first;
  const items = model.projects.map((project) => ({ label: inertLabel(project.name), project }));
  return (await pickOne(items, t("Choose a repository"))).project;
}

export function worktreeItem(model: WorkspaceModel, row: WorktreeRow): vscode.QuickPickItem {
  const { worktree, task, project } = row;
  const name = inertLabel(task ? taskLabel(task) : worktree.name);
  const icon = worktree.main ? "repo" : worktree.status === "kept" ? "bookmark" : "git-branch";
  const description = dotted(
    task ? worktree.name : worktree.branch,
    stateLabel(row),
    worktree.status === "kept" && t("kept"),
    model.projects.length > 1 && project.name,
  );
  return { label: `$(${icon}) ${name}`, description: inertLabel(description) };
}

function taskRowsOf(project: Project): TaskRow[] {
  return project.tasks.map((task) => ({ kind: "task", project, task }));
}

async function pickRows<Row>(
  rows: Row[],
  { placeholder: placeHolder, canPickMany, inOrder }: Choice<Row>,
  itemOf: (row: Row) => vscode.QuickPickItem,
): Promise<Some<Row>> {
  const items = atLeastOne(rows).map((row) => ({ ...itemOf(row), row }));
  if (!canPickMany) return [(await pickOne(items, placeHolder)).row];
  const options = { placeHolder: printable(placeHolder), canPickMany, matchOnDescription: true };
  const picked = inOrder
    ? await pickInOrder(items, placeHolder)
    : await vscode.window.showQuickPick(items, options);
  if (!picked?.length) throw cancelled();
  return atLeastOne(picked.map(({ row }) => row));
}

function atLeastOne<Row>(rows: Row[]): Some<Row> {
  if (rows.length > 0) return rows as Some<Row>;
  throw invalid("nothing_to_choose", t("There is nothing here that this command applies to."));
}

function givenRows([clicked, selection]: unknown[]): unknown[] {
  return Array.isArray(selection) && selection.includes(clicked) ? selection : [clicked];
}

function worktreeRowOf(model: WorkspaceModel, arg: unknown): WorktreeRow | undefined {
  if (typeof arg === "string") {
    const row = model.projects.flatMap((project) => project.rowAt(arg) ?? [])[0];
    if (!row) throw invalid("worktree_not_found", t('There is no worktree "{0}".', arg));
    return row;
  }
  const row = arg as WorktreeRow | TaskRow | undefined;
  if (row?.kind === "worktree") return row;
  return row?.kind === "task" ? worktreeOfTask(row) : undefined;
}

function taskRowOf(arg: unknown): TaskRow | undefined {
  const row = arg as WorktreeRow | TaskRow | undefined;
  return row?.task && { kind: "task", project: row.project, task: row.task };
}
