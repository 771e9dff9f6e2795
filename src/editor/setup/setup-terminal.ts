import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { closingWith } from "../removal/left-terminals";
import { inertLabel } from "../ui/inert-text";

const CONTROL_C = "\x03";

/** One for each worktree; a later run replaces it. */
const terminals = new Map<string, vscode.Terminal>();

/** Shows the latest setup's output, live while it runs. Resolves with the worktree once it has ended. */
export async function openSetupTerminal(
  editor: Editor,
  { manager }: Project,
  { name, path }: Worktree,
): Promise<Worktree> {
  const output = new vscode.EventEmitter<string>();
  // What is written before the terminal has opened would be dropped.
  let waiting: string | undefined = "";
  const write = (text: string): void => {
    if (waiting === undefined) output.fire(text.replace(/\r?\n/g, "\r\n"));
    else waiting += text;
  };
  const pty: vscode.Pseudoterminal = {
    onDidWrite: output.event,
    open: () => {
      const early = waiting ?? "";
      waiting = undefined;
      write(early);
    },
    close: () => output.dispose(),
    handleInput: (keys) => {
      if (keys === CONTROL_C) editor.inBackground(manager.setup.cancel(path));
    },
  };
  terminals.get(path)?.dispose();
  const terminal = vscode.window.createTerminal({
    name: inertLabel(t("Setup: {0}", name)),
    pty,
    iconPath: new vscode.ThemeIcon("package"),
    isTransient: true,
  });
  terminals.set(path, editor.own(closingWith(path, terminal)));
  terminal.show(true);

  const after = await manager.setup.followSetup(path, { onOutput: write });
  if (after.setup?.state === "done" && after.packages !== "outdated")
    write(`\n${t("Setup is done.")}\n`);
  return after;
}
