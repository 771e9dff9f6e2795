import * as vscode from "vscode";
import { shorten, t } from "../../core/shared";
import type { Editor } from "../editor";
import { windowFolders } from "../model/folders";
import type { WorktreeRow } from "../model/project";
import { isLinked } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { stateLabel, taskLabel } from "../ui/labels";
import { mostUrgentFirst } from "./emphasis";
import { countNeedingUser } from "./standing";
import { describeWorktree } from "./worktree-node";

interface Look {
  text: string;
  lines: string[];
  command: string;
}

const TITLE_KEY = "worktreeTasks.task";
const SUBJECT_LENGTH = 40;
/** VS Code cuts off the end of a wide item, which is where a warning stands. */
const SUBJECT_LENGTH_BESIDE_WORDS = 24;

export function showStatusBar(editor: Editor): vscode.StatusBarItem {
  const { commands, window } = vscode;
  const item = editor.own(
    window.createStatusBarItem("worktreeTasks.status", vscode.StatusBarAlignment.Left, 100),
  );
  item.name = "Worktree Tasks";
  editor.inBackground(
    commands.executeCommand("registerWindowTitleVariable", "worktreeTask", TITLE_KEY),
  );

  let shown = "";
  const update = (): void => {
    const look = lookOf(editor);
    const task = editor.model.activeRow?.task;
    const title = task ? taskLabel(task) : "";
    if (JSON.stringify([look, title]) === shown) return;
    shown = JSON.stringify([look, title]);
    editor.inBackground(commands.executeCommand("setContext", TITLE_KEY, title));
    item.text = look?.text ?? "";
    item.tooltip = look?.lines.join("\n");
    item.command = look?.command;
    item.accessibilityInformation = look && { label: look.lines.join(", "), role: "button" };
    if (look) item.show();
    else item.hide();
  };
  editor.own(editor.model.onDidChange(update));
  editor.own(window.onDidChangeActiveTextEditor(update));
  update();
  return item;
}

function lookOf(editor: Editor): Look | undefined {
  if (!vscode.workspace.isTrusted) {
    if (windowFolders().length === 0) return undefined;
    return {
      text: `$(shield) ${t("Trust to see tasks")}`,
      lines: [
        t("Trust to see tasks"),
        t("Worktree Tasks runs git only in a folder that you trust."),
      ],
      command: "workbench.trust.manage",
    };
  }
  const { activeRow, projects } = editor.model;
  if (activeRow && !activeRow.worktree.main) return worktreeLook(editor, activeRow);
  const project = activeRow?.project ?? projects[0];
  if (!project) return undefined;

  const count = project.rows.filter(isLinked).length;
  const counted = count === 1 ? t("1 worktree") : t("{0} worktrees", count);
  const waiting = countNeedingUser([project]);
  const bell = waiting > 0 ? ` $(bell-dot) ${waiting}` : "";
  return {
    text: `$(${project.error ? "warning" : "list-tree"}) ${counted}${bell}`,
    lines: [
      `Worktree Tasks: ${counted}`,
      ...(waiting > 0 ? [t("{0} waiting for you", waiting)] : []),
      ...(project.error ? [project.error.message] : []),
    ],
    command: "worktreeTasks.showActions",
  };
}

function worktreeLook(editor: Editor, row: WorktreeRow): Look {
  const notes = editor.notesOf(row);
  const hasWords = notes.some(({ statusBar }) => statusBar?.includes(" "));
  const length = hasWords ? SUBJECT_LENGTH_BESIDE_WORDS : SUBJECT_LENGTH;
  const name = row.task ? taskLabel(row.task, length) : shorten(row.worktree.name, length);
  const parts = [
    `$(list-tree) ${inertLabel(name)}`,
    stateLabel(row),
    ...mostUrgentFirst(notes).map(({ statusBar }) => statusBar),
  ];
  return {
    text: parts.filter(Boolean).join(" "),
    lines: describeWorktree(
      { ...row, current: false, worktree: { ...row.worktree, used_by: [] } },
      notes,
    ),
    command: "worktreeTasks.showActions",
  };
}
