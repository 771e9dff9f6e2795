import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { printable } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

/** A row of either view. It carries its own look, and commands get it as their argument. */
export interface TreeNode {
  item: vscode.TreeItem;
  children?: TreeNode[];
  /** Children that are read only once the row is expanded, and again when `version` differs. */
  lazy?: { load: () => Promise<TreeNode[]>; version: unknown };
}

/** Changes come in bursts. */
const REDRAW_DELAY_MS = 25;
const DELIVERY_MS = 1000;

export function showTree(
  editor: Editor,
  id: string,
  nodesOf: (project: Project) => TreeNode[],
  problem: () => string | undefined = () => undefined,
): vscode.TreeView<TreeNode> {
  const { model } = editor;
  const changed = editor.own(new vscode.EventEmitter<TreeNode[] | undefined>());
  let shown: TreeNode[] = [];
  const build = (): TreeNode[] => {
    const [only, second] = model.projects;
    if (only && !second) return nodesOf(only);
    return model.projects.map((it) => repositoryNode(it, nodesOf(it)));
  };
  const redraw = (): void => {
    const fresh = build();
    const outdated: TreeNode[] = [];
    if (!updateInPlace(shown, fresh, outdated)) {
      shown = fresh;
      changed.fire(undefined);
    } else if (outdated.length > 0) {
      changed.fire(outdated);
    }
  };
  const view = editor.own(
    vscode.window.createTreeView<TreeNode>(id, {
      canSelectMany: true,
      treeDataProvider: {
        onDidChangeTreeData: changed.event,
        getTreeItem: ({ item }) => item,
        getChildren: async (node) => {
          if (node) {
            markDelivered();
            return node.children ?? node.lazy?.load();
          }
          await model.ready;
          if (shown.length === 0) shown = build();
          // VS Code shows that it has the rows by asking for a group's children. With every group
          // collapsed it asks for none.
          setTimeout(markDelivered, shown.length > 0 ? DELIVERY_MS : 0);
          return shown;
        },
      },
    }),
  );

  editor.trees.push(view);

  editor.own(
    model.onDidChange(() => {
      const message = problem();
      if (view.message !== message) view.message = message;
    }),
  );

  // Nothing is redrawn while the first rows are still on their way to VS Code.
  let isDelivered = false;
  const markDelivered = (): void => {
    if (isDelivered) return;
    isDelivered = true;
    schedule();
  };

  let timer: NodeJS.Timeout | undefined;
  const schedule = (): void => {
    if (!view.visible || !isDelivered) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      redraw();
    }, REDRAW_DELAY_MS);
  };
  editor.own(model.onDidChange(schedule));
  editor.own(view.onDidChangeVisibility(schedule));
  editor.own({ dispose: () => clearTimeout(timer) });
  return view;
}

/**
 * While VS Code redraws a row's children, a menu that is open on one of them loses its row.
 * So rows are changed where they are, and false says that these are other rows altogether.
 */
function updateInPlace(shown: TreeNode[], fresh: TreeNode[], outdated: TreeNode[]): boolean {
  if (shown === fresh) return true;
  const sameRows =
    shown.length === fresh.length && shown.every(({ item }, at) => item.id === fresh[at]?.item.id);
  if (!sameRows) return false;
  // VS Code indents a row by whether its siblings can expand, at the time that it draws it.
  const sameIndent = shown.some(expandsWithIcon) === fresh.some(expandsWithIcon);
  shown.forEach((node, at) => {
    const next = fresh[at] as TreeNode;
    const sameChildren = updateInPlace(node.children ?? [], next.children ?? [], outdated);
    const sameLook = isDeepStrictEqual(
      [node.item, node.lazy?.version],
      [next.item, next.lazy?.version],
    );
    Object.assign(node, next, sameChildren && { children: node.children });
    if (!sameChildren || !sameLook || !sameIndent) outdated.push(node);
  });
  return true;
}

function expandsWithIcon({ item }: TreeNode): boolean {
  return !!item.collapsibleState && !!item.iconPath;
}

export function groupNode(
  project: Project,
  group: { id: string; label: string; expanded: boolean },
  children: TreeNode[],
): TreeNode & { project: Project } {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(group.label, group.expanded ? Expanded : Collapsed);
  item.id = nodeId(project, group.id);
  item.description = String(children.length);
  // One word, or a menu for the rows that are `removed` would be offered on their group too.
  item.contextValue = `group_${group.id}`;
  item.accessibilityInformation = { label: `${group.label}, ${children.length}` };
  return { project, item, children };
}

/** Stable across redraws, so that rows stay selected and expanded. */
export function nodeId(project: Project, ...parts: (string | number)[]): string {
  return [project.manager.location.commonDir, ...parts].join("|");
}

function repositoryNode(project: Project, children: TreeNode[]): TreeNode & { project: Project } {
  const item = new vscode.TreeItem(
    printable(project.name),
    vscode.TreeItemCollapsibleState.Expanded,
  );
  item.id = nodeId(project);
  item.iconPath = new vscode.ThemeIcon("repo");
  return { project, item, children };
}
