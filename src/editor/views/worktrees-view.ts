import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { followPullRequests } from "../forge/follow";
import type { Project, WorktreeRow } from "../model/project";
import { isLive, mostRecentFirst } from "../model/rows";
import { inertMessage } from "../ui/inert-text";
import { provideMarks } from "./emphasis";
import { RowClicks } from "./row-clicks";
import { countNeedingUser } from "./standing";
import { groupNode, showTree, type TreeNode } from "./tree";
import { worktreeNode } from "./worktree-node";

export function showWorktreesView(editor: Editor): void {
  const { model } = editor;
  const clicks = new RowClicks(editor);
  provideMarks(editor);
  const view = showTree(
    editor,
    "worktreeTasks.worktrees",
    (project) => nodesOf(editor, clicks, project),
    () => {
      const problem = model.projects.find(({ error }) => error)?.error ?? model.problem;
      return problem && model.projects.length > 0 ? inertMessage(problem.message) : undefined;
    },
  );
  editor.sight.set("tree", view.visible);
  followPullRequests(editor);
  editor.own(view.onDidChangeVisibility(({ visible }) => editor.sight.set("tree", visible)));
  editor.own(
    model.onDidChange(() => {
      const value = countNeedingUser(model.projects);
      if (value === (view.badge?.value ?? 0)) return;
      view.badge = value > 0 ? { value, tooltip: t("{0} waiting for you", value) } : undefined;
    }),
  );
}

function nodesOf(editor: Editor, clicks: RowClicks, project: Project): TreeNode[] {
  const nodeOf = (row: WorktreeRow): TreeNode => worktreeNode(editor, clicks, row);
  const linked = project.rows.filter(isListed);
  // An empty tree gives way to the welcome view.
  if (linked.length === 0 && editor.model.projects.length === 1 && !project.error) return [];

  const groups = [
    { id: "active", label: t("Active"), expanded: true },
    { id: "kept", label: t("Kept"), expanded: true },
    { id: "removed", label: t("Removed"), expanded: false },
  ].flatMap((group) => {
    const rows = linked.filter(({ worktree }) => worktree.status === group.id);
    // Live rows keep their place, so that a click never lands on one that has just moved.
    const ordered = group.id === "removed" ? mostRecentFirst(rows) : rows;
    return rows.length > 0 ? [groupNode(project, group, ordered.map(nodeOf))] : [];
  });
  return [...project.rows.filter(({ worktree }) => worktree.main).map(nodeOf), ...groups];
}

/** A removed worktree has a row for as long as it, or its deleted branch, can be restored. */
export function isListed(row: WorktreeRow): boolean {
  const { main, trash, health } = row.worktree;
  return !main && (isLive(row) || trash !== null || health !== "ok" || row.deletedBranch);
}
