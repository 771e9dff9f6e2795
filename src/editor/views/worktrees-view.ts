import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { followPullRequests } from "../forge/follow";
import type { Project, WorktreeRow } from "../model/project";
import { isLive, mostRecentFirst } from "../model/rows";
import { inertMessage } from "../ui/inert-text";
import { groupNode, showTree, type TreeNode } from "./tree";
import { worktreeNode } from "./worktree-node";

export function showWorktreesView(editor: Editor): void {
  const { model } = editor;
  const view = showTree(
    editor,
    "worktreeTasks.worktrees",
    (project) => nodesOf(editor, project),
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
      const value = model.rows.filter((row) =>
        editor.notesOf(row).some(({ flags }) => flags?.includes("waiting")),
      ).length;
      if (value === (view.badge?.value ?? 0)) return;
      view.badge = value > 0 ? { value, tooltip: t("{0} waiting for you", value) } : undefined;
    }),
  );
}

function nodesOf(editor: Editor, project: Project): TreeNode[] {
  const nodeOf = (row: WorktreeRow): TreeNode => worktreeNode(editor, row);
  const linked = project.rows.filter(({ worktree }) => !worktree.main);
  // An empty tree gives way to the welcome view.
  if (linked.length === 0 && editor.model.projects.length === 1 && !project.error) return [];

  const groups = [
    { id: "active", label: t("Active"), expanded: true },
    { id: "kept", label: t("Kept"), expanded: false },
    { id: "removed", label: t("Removed"), expanded: false },
  ].map((group) => {
    const rows = linked.filter(({ worktree }) => worktree.status === group.id);
    // Live rows keep their place, so that a click never lands on one that has just moved.
    const ordered = group.id === "removed" ? mostRecentFirst(rows) : rows;
    return groupNode(project, group, ordered.map(nodeOf));
  });
  return [...project.rows.filter(({ worktree }) => worktree.main).map(nodeOf), ...groups];
}

/** Once it has left the trash, nothing remains of a worktree to show or to restore. */
export function isListed(row: WorktreeRow): boolean {
  const { main, trash, health } = row.worktree;
  return !main && (isLive(row) || trash !== null || health !== "ok");
}
