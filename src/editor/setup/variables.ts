import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { EnvironmentChanges } from "../../core/system";
import type { Editor, RowNote } from "../editor";
import { foldersIn } from "../model/folders";
import type { Project, WorktreeRow } from "../model/project";
import { isLinked, isOwn } from "../model/rows";

/** Gives the terminals and tasks of a worktree's window that worktree's variables. */
export function provideVariables(editor: Editor): void {
  const collection = editor.context.environmentVariableCollection;
  // A later worktree at the same path must not start with this one's ports and database.
  collection.persistent = false;
  const known = new Map<string, EnvironmentChanges>();
  editor.rowContributions.push({
    notes: (row) => (isLinked(row) ? portNotes(known.get(row.worktree.path)) : []),
  });

  editor.model.forEachProject((project) => {
    const applied = new Map<string, string>();
    const scopesOf = (path: string): vscode.EnvironmentVariableCollection[] =>
      foldersIn(path).map((workspaceFolder) => collection.getScoped({ workspaceFolder }));

    const apply = async (row: WorktreeRow): Promise<void> => {
      const { path } = row.worktree;
      const inputs = inputsOf(project, row);
      if (applied.get(path) === inputs) return;
      applied.set(path, inputs);
      const variables = await project.manager.agents.prepareForShell(path);
      if (applied.get(path) !== inputs) return;
      for (const scope of scopesOf(path)) {
        scope.clear();
        scope.description = t("This worktree's ports and variables");
        for (const [name, value] of Object.entries(variables)) {
          // A replacement hides what we append for all folders, and VS Code cannot unset a variable.
          scope.replace(name, (value ?? "") + (collection.get(name)?.value ?? ""));
        }
      }
      known.set(path, variables);
      project.redraw();
    };
    const look = (): void => {
      for (const row of project.rows) {
        if (isOwn(row) && row.worktree.health === "ok") editor.inBackground(apply(row));
      }
    };
    project.own(project.onDidChange(look));
    // The configuration is edited and approved in other windows, too.
    project.own(vscode.window.onDidChangeWindowState(look));
    project.own(vscode.workspace.onDidSaveTextDocument(look));
    look();
  });
}

/** All that the variables depend on, from files alone. */
function inputsOf(
  { manager }: Project,
  { worktree: { name, branch, task_id } }: WorktreeRow,
): string {
  return JSON.stringify([name, branch, task_id, manager.setup.readConfig().env]);
}

function portNotes(variables: EnvironmentChanges | undefined): RowNote[] {
  const first = Number(variables?.WTASK_PORT);
  return first ? [{ tooltip: t("Ports {0} to {1}", String(first), String(first + 9)) }] : [];
}
