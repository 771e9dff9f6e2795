import type { BoardCard, BoardColumn, NextStep, Task } from "../../core/manager";
import { printable, shorten, t } from "../../core/shared";
import type { Action, Board, Card, Fact } from "../../webview/protocol";
import type { Editor } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";
import { taskLabel } from "../ui/labels";
import { nodeId } from "../views/tree";
import { hasRun } from "../work/activate";
import { workNote } from "../work/work-notes";
import { actionOf, type Subject } from "./actions";
import { factOf, factsOf } from "./facts";
import type { Sizes } from "./sizes";

/** The core's cards of every repository in the window, in words. */
export class Cards {
  readonly board: Board;
  /** By a card's key: what it stands for, and the actions that it shows. */
  readonly subjects = new Map<string, Subject & { actions: unknown[] }>();

  constructor(
    private readonly editor: Editor,
    private readonly sizes: Sizes,
  ) {
    const { projects, problem } = editor.model;
    const placed = projects.flatMap((project) => {
      const rows = new Map(project.rows.map((row) => [row.worktree, row]));
      return project.manager.tasks
        .board(project.tasks, [...rows.keys()])
        .map((it) => ({ column: it.column, card: this.cardOf(project, rows, it) }));
    });
    const columns: [BoardColumn, title: string, empty: string][] = [
      ["todo", t("To do"), t("Add a task to begin.")],
      ["in_progress", t("In progress"), t("Nothing is under way.")],
      ["needs_you", t("Needs you"), t("Nothing waits for you.")],
      ["ready", t("Ready to merge"), t("Finished work comes here.")],
      ["done", t("Done"), t("Nothing is done yet.")],
    ];
    const error = projects.find((it) => it.error)?.error ?? problem;
    const absent = projects.length === 0 ? t("Open a folder that is in a git repository.") : "";
    this.board = {
      labels: {
        title: t("Task Board"),
        add: t("Add Task"),
        edit: t("Edit Task"),
        more: t("More Actions"),
        subject: t("Subject"),
        description: t("Description"),
        save: t("Save"),
        cancel: t("Cancel"),
      },
      columns: columns.map(([id, title, empty]) => {
        const cards = placed.flatMap(({ column, card }) => (column === id ? card : []));
        return { id, title, empty, cards };
      }),
      actions: topActions(projects),
      problem: error ? printable(error.message) : absent,
    };
  }

  private cardOf(
    project: Project,
    rows: Map<unknown, WorktreeRow>,
    { task, worktree, step, waits_for, attempts }: BoardCard,
  ): Card {
    const row = rows.get(worktree);
    const card = this.describe({ project, task, row }, step);
    if (task) card.facts.unshift(...taskFacts(task, waits_for, row));
    if (this.editor.model.projects.length > 1)
      card.facts.push({ icon: "info", text: printable(project.name) });
    card.attempts = attempts.map((it) => {
      const attempt = this.describe({ project, task: null, row: rows.get(it.worktree) }, it.step);
      const number = /-attempt-(\d+)$/.exec(it.worktree.name)?.[1];
      return { ...attempt, title: number ? t("Attempt {0}", number) : attempt.title };
    });
    return card;
  }

  private describe(subject: Subject, next: NextStep | null): Card {
    const { project, task, row } = subject;
    const key = nodeId(project, task?.id ?? (row ? idOf(row) : ""));
    const facts = row ? factsOf(this.editor, this.sizes, row) : [];
    const step = next && actionOf(next, subject);
    this.subjects.set(key, { ...subject, actions: [step?.id, ...facts.map((it) => it.action)] });
    const message = row?.worktree.last_turn?.summary ?? task?.summary ?? task?.description;
    return {
      key,
      number: task ? `#${task.id}` : "",
      title: printable(task?.subject ?? row?.worktree.name ?? ""),
      message: printable(
        shorten(message ?? "", 400)
          .replace(/\s+/g, " ")
          .trim(),
      ),
      facts,
      step,
      editable: !!task,
      attempts: [],
    };
  }
}

function taskFacts(task: Task, blockers: readonly Task[], row?: WorktreeRow): Fact[] {
  const facts = blockers.map((it): Fact => ({
    icon: "blocked",
    text: t("waits for {0}", taskLabel(it)),
    tooltip: taskLabel(it, 300),
  }));
  const work = task.work === "agent" && row?.worktree.agent ? null : workNote(task);
  // The column says that it needs the user, so the card says why.
  if (work && task.needs_user) facts.push(...factOf({ ...work, text: work.tooltip }, "warning"));
  else if (work) facts.push(...factOf(work, "info"));
  else if (task.owner && !task.work && task.status !== "completed")
    facts.push({ icon: "info", text: t("Claimed by {0}", printable(task.owner)) });
  return facts;
}

function topActions(projects: readonly Project[]): Action[] {
  if (projects.some(hasRun)) return [{ id: "stopWork", label: t("Stop Working Through Tasks") }];
  const hasPending = projects.some(({ tasks }) => tasks.some((it) => it.status === "pending"));
  return hasPending ? [{ id: "workThroughAll", label: t("Work Through Tasks") }] : [];
}
