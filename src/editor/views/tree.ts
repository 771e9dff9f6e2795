import * as vscode from "vscode";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

/** A row of either view. It carries its own look, and commands get it as their argument. */
export interface TreeNode {
  item: vscode.TreeItem;
  children?: () => TreeNode[] | Promise<TreeNode[]>;
}

export interface TreeSource {
  id: string;
  nodesOf(project: Project): TreeNode[];
  /** The tree is drawn again only when this differs from last time. */
  fingerprint?(project: Project): unknown;
}

/** Changes come in bursts, and each redraw asks for every expanded row again. */
const REDRAW_DELAY_MS = 25;

export function showTree(editor: Editor, source: TreeSource): vscode.TreeView<TreeNode> {
  const { model } = editor;
  const changed = editor.own(new vscode.EventEmitter<undefined>());
  const roots = (): TreeNode[] => {
    const [only, second] = model.projects;
    if (only && !second) return source.nodesOf(only);
    return model.projects.map((project) => repositoryNode(project, source));
  };
  const view = editor.own(
    vscode.window.createTreeView<TreeNode>(source.id, {
      canSelectMany: true,
      treeDataProvider: {
        onDidChangeTreeData: changed.event,
        getTreeItem: ({ item }) => item,
        getChildren: (node) => (node ? node.children?.() : model.ready.then(roots)),
      },
    }),
  );

  let timer: NodeJS.Timeout | undefined;
  let drawn: string | undefined;
  const redraw = (): void => {
    timer = undefined;
    const fingerprint =
      source.fingerprint && JSON.stringify(model.projects.map((it) => source.fingerprint?.(it)));
    if (fingerprint === undefined || fingerprint !== drawn) changed.fire(undefined);
    drawn = fingerprint;
  };
  const schedule = (): void => {
    if (view.visible) timer ??= setTimeout(redraw, REDRAW_DELAY_MS);
  };
  editor.own(model.onDidChange(schedule));
  editor.own(view.onDidChangeVisibility(schedule));
  editor.own({ dispose: () => clearTimeout(timer) });
  return view;
}

export function groupNode<Row>(
  project: Project,
  group: { id: string; label: string; expanded: boolean },
  rows: readonly Row[],
  nodeOf: (row: Row) => TreeNode,
): TreeNode & { project: Project } {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(group.label, group.expanded ? Expanded : Collapsed);
  item.id = nodeId(project, group.id);
  item.description = String(rows.length);
  item.contextValue = `group-${group.id}`;
  item.accessibilityInformation = { label: `${group.label}, ${rows.length}` };
  return { project, item, children: () => rows.map(nodeOf) };
}

/** Stable across redraws, so that rows stay selected and expanded. */
export function nodeId(project: Project, ...parts: (string | number)[]): string {
  return [project.manager.location.commonDir, ...parts].join("|");
}

function repositoryNode(project: Project, source: TreeSource): TreeNode & { project: Project } {
  const item = new vscode.TreeItem(project.name, vscode.TreeItemCollapsibleState.Expanded);
  item.id = nodeId(project);
  item.iconPath = new vscode.ThemeIcon("repo");
  item.contextValue = "repository";
  return { project, item, children: () => source.nodesOf(project) };
}
