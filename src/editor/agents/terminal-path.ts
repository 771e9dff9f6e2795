import { delimiter } from "node:path";
import * as vscode from "vscode";
import { exists } from "../../core/shared/files";
import { launcherFolder, refreshLauncher, writeLauncher } from "../../core/shared/launcher";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import { showInfo } from "../ui/messages";

const ON_PATH = "agents.cliOnPath";

/** Puts `wtask` on the PATH of the editor's terminals. No shell's own files are touched. */
export function addTerminalPath(editor: Editor): void {
  const { globalState, environmentVariableCollection: variables } = editor.context;
  const cliScript = editor.context.asAbsolutePath("dist/cli.js");
  const addToPath = (folder: string): void => variables.append("PATH", delimiter + folder);

  editor.command("installCli", async () => {
    const folder = writeLauncher(cliScript);
    addToPath(folder);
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
      if (globalState.get(ON_PATH)) return addToPath(refreshLauncher(cliScript));
      variables.delete("PATH");
      if (exists(launcherFolder())) refreshLauncher(cliScript);
    }),
  );
}

async function tellInstalled(folder: string): Promise<void> {
  const message = t("New terminals have wtask. For other programs, add {0} to your PATH.", folder);
  if (await showInfo(message, t("Copy Folder"))) await vscode.env.clipboard.writeText(folder);
}
