import type { Task } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { standingsOf } from "./standing";
import { TakenBack } from "./taken-back";
import { taskNode, type TaskCard } from "./task-node";
import { groupNode, showTree, type TreeNode } from "./tree";

export function showTasksView(editor: Editor): void {
  const takenBack = new TakenBack(editor);
  const view = showTree(editor, "worktreeTasks.tasks", (project) =>
    nodesOf(editor, project, takenBack.of(project)),
  );
  const check = (): void => {
    if (view.visible) for (const project of editor.model.projects) takenBack.update(project);
  };
  editor.own(editor.model.onDidChange(check));
  editor.own(view.onDidChangeVisibility(check));
}

/** The model changes with every save, and a task without a worktree seldom does. */
const idle = new WeakMap<
  readonly Task[],
  { gone: readonly number[]; nodes: Map<Task, TreeNode> }
>();

function nodesOf(editor: Editor, project: Project, gone: readonly number[]): TreeNode[] {
  const last = idle.get(project.tasks);
  const nodes = last?.gone === gone ? last.nodes : new Map<Task, TreeNode>();
  idle.set(project.tasks, { gone, nodes });
  const standings = standingsOf(project);
  return [
    { id: "in_progress", label: t("In Progress"), expanded: true },
    { id: "pending", label: t("Pending"), expanded: true },
    { id: "completed", label: t("Completed"), expanded: false },
  ].flatMap((group) => {
    const cards = standings.cards.filter(
      (card): card is TaskCard => card.task?.status === group.id,
    );
    cards.sort(({ task: a }, { task: b }) =>
      group.id === "completed" ? b.updated_at - a.updated_at : a.id - b.id,
    );
    const nodeOf = (card: TaskCard): TreeNode => {
      const rows = standings.rowsOf(card);
      const build = (): TreeNode =>
        taskNode(editor, project, card, rows, group.label, gone.includes(card.task.id));
      if (rows.length > 0) return build();
      const node = nodes.get(card.task) ?? build();
      nodes.set(card.task, node);
      // The tree changes its nodes in place.
      return { ...node };
    };
    return cards.length > 0 ? [groupNode(project, group, cards.map(nodeOf))] : [];
  });
}
