import { delimiter } from "node:path";
import * as vscode from "vscode";
import { t } from "../../core/shared";
import { exists, launcherFolder, refreshLauncher, writeLauncher } from "../../core/system";
import type { Editor } from "../editor";
import { showInfo } from "../ui/messages";

const ON_PATH = "agents.cliOnPath";

/** Puts `wtask` on the PATH of the editor's terminals. No shell's own files are touched. */
export function addTerminalPath(editor: Editor): void {
  const { globalState, environmentVariableCollection: variables } = editor.context;
  const cliScript = editor.context.asAbsolutePath("dist/cli.js");
  const addToPath = (): void => variables.append("PATH", delimiter + launcherFolder());

  editor.command("installCli", async () => {
    const folder = writeLauncher(cliScript);
    addToPath();
    await globalState.update(ON_PATH, true);
    editor.inBackground(tellInstalled(folder));
  });

  editor.command("uninstallCli", async () => {
    variables.delete("PATH");
    await globalState.update(ON_PATH, undefined);
    void showInfo(t("New terminals will not have wtask."));
  });

  // Each window has its own variables, and an update moves the script that the launcher runs.
  editor.inBackground(
    Promise.resolve().then(() => {
      const isOnPath = globalState.get(ON_PATH);
      if (isOnPath || exists(launcherFolder())) refreshLauncher(cliScript);
      if (isOnPath) addToPath();
      else variables.delete("PATH");
    }),
  );
}

async function tellInstalled(folder: string): Promise<void> {
  const message = t("New terminals have wtask. For other programs, add {0} to your PATH.", folder);
  if (await showInfo(message, t("Copy Folder"))) await vscode.env.clipboard.writeText(folder);
}
