import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { isInside, listWithFolders, samePath } from "../../core/system";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { isLive } from "../model/rows";
import { processOf } from "./open-things";

const worktreeOf = new WeakMap<vscode.Terminal, string>();

/** For a terminal that only shows or runs something of this worktree's. */
export function closingWith(path: string, terminal: vscode.Terminal): vscode.Terminal {
  worktreeOf.set(terminal, path);
  return terminal;
}

/** Whoever removes a worktree, its terminals in this window go with it. */
export function closeLeftTerminals(editor: Editor, project: Project): void {
  let known: Set<string | null> | undefined;
  const look = (): void => {
    if (project.rows.length === 0) return;
    const removed = project.rows.filter((row) => !isLive(row)).map((row) => row.worktree);
    const fresh = removed.filter(({ key }) => known && !known.has(key));
    known = new Set(removed.map(({ key }) => key));
    if (fresh.length > 0 && vscode.window.terminals.length > 0)
      editor.inBackground(closeTerminalsOf(fresh));
  };
  project.own(project.onDidChange(look));
  look();
}

/** A shell is judged by where it is now, and stays while a program runs in it. */
async function closeTerminalsOf(removed: readonly Worktree[]): Promise<void> {
  const terminals = [...vscode.window.terminals];
  const pids = await Promise.all(terminals.map(processOf));
  const processes = await listWithFolders();
  const inside = processes.filter(({ cwd }) =>
    removed.some(({ path, trash }) =>
      // Across disks, the folder is copied to the trash and deleted.
      cwd.endsWith(" (deleted)")
        ? isInside(path, cwd.replace(/ \(deleted\)$/, ""))
        : trash && isInside(trash.path, cwd),
    ),
  );
  for (const [index, terminal] of terminals.entries()) {
    const owner = worktreeOf.get(terminal);
    const isOurs = owner !== undefined && removed.some(({ path }) => samePath(path, owner));
    const isIdleInside =
      inside.some(({ pid }) => pid === pids[index]) &&
      !processes.some(({ parent }) => parent === pids[index]);
    if (isOurs || isIdleInside) terminal.dispose();
  }
}
