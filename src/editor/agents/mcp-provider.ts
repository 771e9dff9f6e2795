import * as vscode from "vscode";
import { version } from "../../../package.json";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

const ALLOW_MERGE = "worktreeTasks.mcp.allowMerge";

/** Offers a lead's server for each repository to the editor's own agents. */
export function addMcpProvider(editor: Editor): void {
  // Some editors built on VS Code leave this part of its API out.
  const lm = vscode.lm as Partial<typeof vscode.lm> | undefined;
  if (!lm?.registerMcpServerDefinitionProvider) return;
  const { model } = editor;
  const changed = editor.own(new vscode.EventEmitter<void>());
  let offered = model.projects;
  editor.own(
    model.onDidChange(() => {
      if (offered === model.projects) return;
      offered = model.projects;
      changed.fire();
    }),
  );
  editor.own(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(ALLOW_MERGE)) changed.fire();
    }),
  );
  editor.own(
    lm.registerMcpServerDefinitionProvider("worktreeTasks.mcp", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: async () => {
        await model.ready;
        return model.projects.map((project) => definitionOf(editor, project));
      },
    }),
  );
}

function definitionOf(editor: Editor, project: Project): vscode.McpStdioServerDefinition {
  const label = `Worktree Tasks${editor.model.projects.length > 1 ? ` (${project.name})` : ""}`;
  const { agents, location } = project.manager;
  const rights =
    vscode.workspace.getConfiguration().get(ALLOW_MERGE) === true ? ["--allow-integrate"] : [];
  // New worktrees start from the checkout that the window shows.
  const { program, args, env } = agents.ownCommand(["mcp", ...rights], location.openedFrom);
  return new vscode.McpStdioServerDefinition(label, program, args, env, version);
}
