import * as vscode from "vscode";
import { cancelled, printable, shorten, t } from "../../core/shared";
import { describeStep, issueTicket, mayHoldSecret } from "../../core/system";
import type { Editor } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { idOf, isUsable, isWorkable } from "../model/rows";
import { closingWith } from "../removal/left-terminals";
import { askForVariables } from "../setup/approval";
import { chooseWorktrees } from "../ui/choose";
import { allRows, eachRow } from "../ui/each-row";
import { withSpinner } from "../ui/messages";
import { askText } from "../ui/prompts";
import { shellOptions, wtaskOptions } from "./terminal-options";

const LAST_COMMAND = "agents.lastCommand";

/** A command that may hold a secret is remembered only here, until the window closes. */
let lastCommand: string | undefined;

export async function runInWorktree(editor: Editor, args: unknown[]): Promise<void> {
  const rows = await chooseWorktrees(editor.model, args, {
    placeholder: t("Choose the worktree to run a command in"),
    accepts: isWorkable,
    preferCurrent: true,
  });
  const { workspaceState } = editor.context;
  const command = await askText({
    prompt: t("The command to run in {0}", rows.map((row) => row.worktree.name).join(", ")),
    placeHolder: "npm test",
    value: lastCommand ?? workspaceState.get<string>(LAST_COMMAND),
  });
  if (command.trim() === "") throw cancelled();
  lastCommand = command;
  await workspaceState.update(LAST_COMMAND, mayHoldSecret(command) ? undefined : command);
  for (const { project, worktree } of rows) {
    await askForVariables(project);
    openWtaskTerminal(project, {
      name: `${worktree.name}: ${shorten(describeStep(command, worktree.path), 30)}`,
      icon: "play",
      cwd: worktree.path,
      args: ["run", "--shell", "--pause", "--", worktree.path, command],
    }).show();
  }
}

export async function openTerminal(editor: Editor, args: unknown[]): Promise<void> {
  const rows = await chooseWorktrees(editor.model, args, {
    placeholder: t("Choose the worktree to open a terminal in"),
    accepts: isUsable,
  });
  await eachRow(rows, async (row) => {
    const { manager } = row.project;
    const cwd = await manager.agents.verifiedPath(idOf(row));
    const options = await shellOptions(editor, row, await manager.agents.prepareForShell(cwd));
    vscode.window.createTerminal({ name: printable(row.worktree.name), cwd, ...options }).show();
  });
}

export async function stopWork(editor: Editor, args: unknown[]): Promise<void> {
  const isBusy = ({ worktree }: WorktreeRow): boolean =>
    worktree.used_by.some(({ kind }) => kind !== "window");
  const rows = await chooseWorktrees(editor.model, args, {
    placeholder: t("Choose the worktree whose commands and agents to stop"),
    accepts: isBusy,
  });
  await withSpinner(t("Stopping"), () =>
    allRows(rows, (row) =>
      row.project.manager.agents.stop(idOf(row), ["servers", "commands", "background"]),
    ),
  );
}

interface WtaskTerminal {
  name: string;
  icon: string;
  cwd: string;
  args: string[];
  /** The path of the worktree that it is about, if it runs elsewhere. */
  worktree?: string;
}

/** A terminal whose process is `wtask` itself, so that no shell reads the arguments. It outlives a reload. */
export function openWtaskTerminal(
  { manager }: Project,
  { name, icon, cwd, args, worktree = cwd }: WtaskTerminal,
): vscode.Terminal {
  const options = wtaskOptions(manager.agents.ownCommand(args));
  const terminal = vscode.window.createTerminal({
    name: printable(name),
    iconPath: new vscode.ThemeIcon(icon),
    cwd,
    ...options,
    env: { ...options.env, ...issueTicket() },
  });
  return closingWith(worktree, terminal);
}
