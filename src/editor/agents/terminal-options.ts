import { join } from "node:path";
import * as vscode from "vscode";
import type { OwnCommand } from "../../core/manager";
import {
  changedEnvironment,
  passArguments,
  refreshLauncher,
  type EnvironmentChanges,
} from "../../core/system";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isOwn } from "../model/rows";

const WINDOWS = process.platform === "win32";
const PLATFORM = WINDOWS ? "windows" : process.platform === "darwin" ? "osx" : "linux";

/** The Python extension types its activation into every terminal but one that starts hidden. */
const UNACTIVATED = { hideFromUser: true };

/** Makes `wtask` a terminal's process, with arguments that neither VS Code nor a shell reads. */
export function wtaskOptions({ program, args, env }: OwnCommand): vscode.TerminalOptions {
  const [script = "", ...words] = args;
  const variables = { ...env, ...passArguments(words) };
  if (!WINDOWS) return { ...UNACTIVATED, shellPath: program, shellArgs: [script], env: variables };
  return {
    ...UNACTIVATED,
    // The editor's binary has no console of its own. It joins that of cmd.exe, which waits for it.
    shellPath: join(process.env.SystemRoot ?? "C:\\Windows", "System32", "cmd.exe"),
    shellArgs: '/d /v:off /s /c ""%WTASK_PROGRAM%" "%WTASK_SCRIPT%""',
    env: { ...variables, WTASK_PROGRAM: program, WTASK_SCRIPT: script },
  };
}

/** Gives the user's shell these changes, whatever the window would add. */
export async function shellOptions(
  editor: Editor,
  row: WorktreeRow,
  changes: EnvironmentChanges,
): Promise<vscode.TerminalOptions> {
  if (!addsOwnVariables(editor, row)) return { env: changes };
  const { context } = editor;
  if (WINDOWS) {
    const { PATH = "", ...rest } = changedEnvironment(changes);
    const addedToPath = context.environmentVariableCollection.get("PATH")?.value ?? "";
    const env = Object.entries(rest).filter(([name]) => !/^(ELECTRON|VSCODE)_/.test(name));
    return {
      ...UNACTIVATED,
      strictEnv: true,
      env: { ...Object.fromEntries(env), PATH: PATH + addedToPath },
    };
  }
  // A remote window ignores `strictEnv`. The launcher is still there when the terminal is restored.
  const wtask = join(refreshLauncher(context.asAbsolutePath("dist/cli.js")), "wtask");
  const shell = [await defaultShell(), ...(process.platform === "darwin" ? ["-l"] : [])];
  return {
    ...UNACTIVATED,
    shellPath: "/bin/sh",
    shellArgs: ["-c", 'lines=$("$0" env) && eval "$lines" && exec "$@"', wtask, ...shell],
    env: { WTASK_GIT: row.project.manager.agents.ownCommand([]).env.WTASK_GIT },
  };
}

/** Whether the window gives its terminals what belongs to a checkout other than this one. */
function addsOwnVariables({ model }: Editor, row: WorktreeRow): boolean {
  const { path } = row.worktree;
  if (model.rows.some((other) => isOwn(other) && other.worktree.path !== path)) return true;
  const configured = vscode.workspace.getConfiguration("terminal.integrated.env").get(PLATFORM, {});
  const hasPython = vscode.extensions.getExtension("ms-python.python")?.isActive ?? false;
  return !isOwn(row) && (hasPython || Object.keys(configured).length > 0);
}

/** It is empty until VS Code has looked for shells, which can be seconds after the window opens. */
async function defaultShell(): Promise<string> {
  while (!vscode.env.shell) {
    await new Promise<void>((resolve) => {
      const listener = vscode.env.onDidChangeShell(() => {
        listener.dispose();
        resolve();
      });
    });
  }
  return vscode.env.shell;
}
