import * as vscode from "vscode";
import type { Editor } from "../editor";
import { menuFlags } from "./flags";
import { windowFacts } from "./window-facts";

/** Feeds the `when` clauses of package.json's menus and palette. */
export function activateMenus(editor: Editor): void {
  const { commands } = vscode;
  editor.rowContributions.push({ notes: (row) => [{ flags: menuFlags(row) }] });

  // A command has one title, so these have a twin whose title names main.
  for (const id of ["worktreeTasks.integrate", "worktreeTasks.updateFromTarget"]) {
    const run = (...args: unknown[]): unknown => commands.executeCommand(id, ...args);
    editor.own(commands.registerCommand(`${id}.main`, run));
  }

  let published: string | undefined;
  editor.own(
    editor.model.onDidChange(() => {
      const facts = windowFacts(editor).join(" ");
      if (facts === published) return;
      published = facts;
      editor.inBackground(commands.executeCommand("setContext", "worktreeTasks.has", facts));
    }),
  );
}
