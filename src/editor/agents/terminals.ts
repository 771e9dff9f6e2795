import * as vscode from "vscode";
import { userEnvironment } from "../../core/shared/environment";
import { cancelled } from "../../core/shared/errors";
import { printable, shorten, t } from "../../core/shared/text";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { idOf, isOwn, isUsable, isWorkable, type WorktreeRow } from "../model/rows";
import { chooseWorktrees } from "../ui/choose";
import { withSpinner } from "../ui/messages";
import { askText } from "../ui/prompts";

const LAST_COMMAND = "agents.lastCommand";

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
    value: workspaceState.get<string>(LAST_COMMAND),
  });
  if (command.trim() === "") throw cancelled();
  await workspaceState.update(LAST_COMMAND, command);
  for (const { project, worktree } of rows) {
    openWtaskTerminal(project, {
      name: `${worktree.name}: ${shorten(command, 30)}`,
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
  for (const row of rows) {
    const { manager } = row.project;
    const cwd = await manager.agents.verifiedPath(idOf(row));
    const env = await manager.setup.variables(cwd);
    const inOtherWorktree = editor.model.rows.some(
      (other) => isOwn(other) && other.worktree.path !== cwd,
    );
    const options = inOtherWorktree ? overruling(editor, env) : { env };
    vscode.window.createTerminal({ name: printable(row.worktree.name), cwd, ...options }).show();
  }
}

/** A worktree's window puts its own ports and database over the `env` of each terminal. */
function overruling({ context }: Editor, env: Record<string, string>): vscode.TerminalOptions {
  // A remote window ignores `strictEnv`, so it serves only where there is no `env` program.
  if (process.platform !== "win32") {
    const variables = Object.entries(env).map((variable) => variable.join("="));
    const shell = [vscode.env.shell, ...(process.platform === "darwin" ? ["-l"] : [])];
    return { shellPath: "/usr/bin/env", shellArgs: [...variables, ...shell] };
  }
  const addedToPath = context.environmentVariableCollection.get("PATH")?.value ?? "";
  const inherited = Object.entries(userEnvironment())
    .filter(([name]) => !/^(ELECTRON|VSCODE)_/.test(name))
    .map(([name, value]) => [name, /^path$/i.test(name) ? value + addedToPath : value] as const);
  return { strictEnv: true, env: { ...Object.fromEntries(inherited), ...env } };
}

export async function stopWork(editor: Editor, args: unknown[]): Promise<void> {
  const isBusy = ({ worktree }: WorktreeRow): boolean =>
    worktree.used_by.some(({ kind }) => kind !== "window");
  const rows = await chooseWorktrees(editor.model, args, {
    placeholder: t("Choose the worktree whose commands and agents to stop"),
    accepts: isBusy,
  });
  await withSpinner(t("Stopping"), () =>
    Promise.all(rows.map((row) => row.project.manager.agents.stop(idOf(row)))),
  );
}

/** A terminal whose process is `wtask` itself, so that no shell reads the arguments. */
export function openWtaskTerminal(
  { manager }: Project,
  { name, icon, cwd, args }: { name: string; icon: string; cwd: string; args: string[] },
): vscode.Terminal {
  const wtask = manager.agents.ownCommand(args);
  return vscode.window.createTerminal({
    name: printable(name),
    iconPath: new vscode.ThemeIcon(icon),
    cwd,
    shellPath: wtask.program,
    shellArgs: wtask.args,
    env: wtask.env,
    // A restored terminal would run the command again.
    isTransient: true,
  });
}
