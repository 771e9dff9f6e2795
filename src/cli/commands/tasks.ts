import type { Command } from "commander";
import type { Task, WorktreeManager } from "../../core/manager";
import { invalid } from "../../core/shared/errors";
import { printable, shorten } from "../../core/shared/text";
import { repeated, taskId } from "../arguments";
import { ago, fields, printableLines, table, type Style } from "../format";
import type { Session } from "../session";

type Tasks = WorktreeManager["tasks"];

interface FieldOptions {
  subject?: string;
  description?: string;
  blockedBy?: number[] | false;
}

const STATUS_STYLES: Record<Task["status"], Style | undefined> = {
  pending: undefined,
  in_progress: "cyan",
  completed: "green",
};

export function addTaskCommands(program: Command, session: Session): void {
  const task = program.command("task").description("add, list and change tasks");
  const onTask = (name: string, description: string): Command =>
    task.command(name).description(description).argument("<id>", "the task", taskId);
  const change = async (verb: string, act: (tasks: Tasks) => Promise<Task>): Promise<void> => {
    const result = await act((await session.open()).tasks);
    session.print(result, () => `${verb} #${result.id} ${printable(result.subject)}`);
  };

  task
    .command("add <subject>")
    .description("add a task")
    .option("--description <text>", "what there is to do")
    .option("--blocked-by <id>", "a task that must be completed first", repeated(taskId))
    .action((subject: string, options: { description?: string; blockedBy?: number[] }) =>
      change("Added", (tasks) => tasks.add({ ...options, subject })),
    );

  task
    .command("list")
    .description("list the tasks")
    .action(async () => {
      const tasks = (await session.open()).tasks.list();
      session.print({ tasks }, () => renderTasks(tasks));
    });

  onTask("show", "show a task").action(async (id: number) => {
    const found = (await session.open()).tasks.get(id);
    session.print(found, () => renderTask(found));
  });

  onTask("edit", "change a task's text or blockers")
    .option("--subject <text>", "the new subject")
    .option("--description <text>", "the new description")
    .option("--blocked-by <id>", "replace the tasks that it waits for", repeated(taskId))
    .option("--no-blocked-by", "wait for no task")
    .action((id: number, { subject, description, blockedBy }: FieldOptions) => {
      if ((subject ?? description ?? blockedBy) === undefined) {
        throw invalid("bad_call", "Give --subject, --description or --blocked-by.");
      }
      const changes = { subject, description, blockedBy: blockedBy === false ? [] : blockedBy };
      return change("Changed", (tasks) => tasks.edit(id, changes));
    });

  onTask("claim", "take a task for an owner")
    .requiredOption("--owner <owner>", "a person or an agent")
    .action((id: number, { owner }: { owner: string }) =>
      change("Claimed", (tasks) => tasks.claim(id, owner)),
    );

  onTask("bind", "give a task an existing worktree")
    .argument("<name>", "the worktree's name or path")
    .action((id: number, name: string) => change("Bound", (tasks) => tasks.bind(id, name)));

  for (const [name, description, verb, useCase] of [
    ["release", "end a claim; an unfinished task becomes pending", "Released", "release"],
    ["complete", "mark a task as completed", "Completed", "complete"],
    ["reopen", "make a completed task pending again", "Reopened", "reopen"],
    ["unbind", "part a task from its worktree", "Unbound", "unbind"],
    ["delete", "delete a task that has no worktree", "Deleted", "remove"],
  ] as const) {
    onTask(name, description).action((id: number) => change(verb, (tasks) => tasks[useCase](id)));
  }
}

function renderTasks(tasks: readonly Task[]): string {
  if (tasks.length === 0) return 'No tasks. Add one: wtask task add "Fix login"';
  return table(
    ["ID", "STATUS", "SUBJECT", "WORKTREE", "OWNER", "BLOCKED BY"],
    tasks.map((task) => [
      `#${task.id}`,
      { text: task.status, style: STATUS_STYLES[task.status] },
      shorten(task.subject, 60),
      task.worktree ?? "",
      task.owner ?? "",
      blockers(task),
    ]),
  );
}

function renderTask(task: Task): string {
  const { integration, description } = task;
  const summary = fields({
    task: `#${task.id} ${task.subject}`,
    status: { text: task.status, style: STATUS_STYLES[task.status] },
    owner: task.owner,
    "blocked by": blockers(task),
    worktree: task.last_worktree && `${task.last_worktree} (${task.worktree_state})`,
    integrated: integration && `into ${integration.target} as ${integration.commit.slice(0, 12)}`,
    updated: ago(task.updated_at),
  });
  return description ? `${summary}\n\n${printableLines(description)}` : summary;
}

function blockers(task: Task): string {
  return task.blocked_by.map((id) => `#${id}`).join(" ");
}
