import * as vscode from "vscode";
import type { Editor } from "../editor";
import { isOwn } from "../model/rows";
import type { WorkspaceModel } from "../model/workspace-model";
import { isListed } from "./worktrees-view";

/** Sets the context keys by which package.json chooses welcome views and palette entries. */
export function publishWelcomeState(editor: Editor): void {
  const { model } = editor;
  const published = new Map<string, unknown>();
  const publish = (key: string, value: unknown): void => {
    if (published.get(key) === value) return;
    published.set(key, value);
    editor.inBackground(
      vscode.commands.executeCommand("setContext", `worktreeTasks.${key}`, value),
    );
  };
  editor.own(
    model.onDidChange(() => {
      publish("state", stateOf(model));
      // VS Code takes a view for empty until it has fetched the rows. A welcome text that shows
      // meanwhile gets the keyboard focus, and takes it away when it goes.
      const [only, second] = model.projects;
      const isAlone = !!only && !second;
      publish("noWorktrees", isAlone && !only.error && !only.rows.some(isListed));
      publish("noTasks", isAlone && only.tasks.length === 0);
      publish("inWorktree", model.rows.some(isOwn));
    }),
  );
}

function stateOf({ loaded, projects, problem }: WorkspaceModel): string {
  if (!loaded) return "loading";
  if (projects.length > 0) return "ready";
  if (!problem) return "noRepository";
  return ["git_not_found", "git_too_old"].includes(problem.code) ? "noGit" : "failed";
}
