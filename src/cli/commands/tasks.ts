import type { Command } from "commander";
import type { Task, TaskFields, WorktreeManager } from "../../core/manager";
import { invalid, printable, shorten } from "../../core/shared";
import { repeated, taskId } from "../arguments";
import { ago, fields, printableLines, table, type Style } from "../format";
import { thisTask } from "../here";
import type { Session } from "../session";
import { addAttemptCommands } from "./attempts";
import { addIssueTask, offerIssueText } from "./task-issues";

type Tasks = WorktreeManager["tasks"];
type Id = number | undefined;

type AddOptions = Omit<TaskFields, "subject"> & { issue?: string };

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
  const onTask = (name: string, description: string): Command => {
    const command = task.command(name).description(description);
    return name === "bind" || name === "delete"
      ? command.argument("<id>", "the task", taskId)
      : command.argument("[id]", "the task (default: this worktree's)", taskId);
  };
  const report = (verb: string, result: Task): void =>
    session.printLine(result, `${verb} #${result.id} ${result.subject}`);
  const change = async (
    verb: string,
    id: Id,
    act: (tasks: Tasks, id: number) => Promise<Task>,
  ): Promise<void> => {
    const manager = await session.open();
    report(verb, await act(manager.tasks, id ?? (await thisTask(manager))));
  };

  task
    .command("add [subject...]")
    .description("add a task")
    .option("--description <text>", "what there is to do")
    .option("--blocked-by <id>", "a task that must be completed first", repeated(taskId))
    .option("--issue <number|url>", "take its text from an issue on GitHub or GitLab")
    .action(async (words: string[], { issue, ...options }: AddOptions) => {
      const subject = words.length > 0 ? words.join(" ") : undefined;
      if (issue !== undefined) {
        const manager = await session.open();
        const known = manager.tasks.list().map(({ id }) => id);
        const result = await addIssueTask(session, manager, issue, { ...options, subject });
        report(known.includes(result.id) ? "Found" : "Added", result);
        return;
      }
      if (subject === undefined) throw invalid("bad_call", "Give the task a subject, or --issue.");
      report("Added", await (await session.open()).tasks.add({ ...options, subject }));
    });

  task
    .command("list")
    .alias("ls")
    .description("list the tasks")
    .action(async () => {
      const tasks = (await session.open()).tasks.list();
      session.print({ tasks }, () => renderTasks(tasks));
    });

  onTask("show", "show a task").action(async (id: Id) => {
    const manager = await session.open();
    const found = manager.tasks.get(id ?? (await thisTask(manager)));
    const task = await offerIssueText(session, manager, found);
    session.print(task, () => renderTask(task));
  });

  onTask("edit", "change a task's text or blockers")
    .option("--subject <text>", "the new subject")
    .option("--description <text>", "the new description")
    .option("--blocked-by <id>", "replace the tasks that it waits for", repeated(taskId))
    .option("--no-blocked-by", "wait for no task")
    .action((id: Id, { subject, description, blockedBy }: FieldOptions) => {
      if ((subject ?? description ?? blockedBy) === undefined) {
        throw invalid("bad_call", "Give --subject, --description or --blocked-by.");
      }
      const changes = { subject, description, blockedBy: blockedBy === false ? [] : blockedBy };
      return change("Changed", id, (tasks, found) => tasks.edit(found, changes));
    });

  task
    .command("note")
    .usage("[options] [id] <text>")
    .description("add a note to a task (default: this worktree's); show lists its notes")
    .argument("<text...>", "the task's id, if any, and then the note")
    .option("--author <name>", "who writes it (default: you, or the agent that runs this)")
    .action((words: string[], { author }: { author?: string }) => {
      const [first = "", ...rest] = words;
      const id = /^#?\d+$/.test(first) ? Number(first.replace("#", "")) : undefined;
      const text = (id === undefined ? words : rest).join(" ");
      return change("Noted on", id, (tasks, found) => tasks.addNote(found, text, author));
    });

  onTask("claim", "claim a task for an owner")
    .requiredOption("--owner <owner>", "a person or an agent")
    .option("--anyway", "claim it although it is blocked, or claimed by someone else")
    .action((id: Id, { owner, anyway }: { owner: string; anyway?: boolean }) =>
      change("Claimed", id, (tasks, found) =>
        tasks.claim(found, owner, anyway, session.controls()),
      ),
    );

  onTask("bind", "use an existing worktree for a task")
    .argument("<name>", "the worktree's name or path")
    .action((id: number, name: string) =>
      change("That worktree is now for", id, (tasks) => tasks.bind(id, name)),
    );

  addAttemptCommands(task, session);

  for (const [name, description, verb, useCase] of [
    ["release", "end a claim; an unfinished task becomes pending", "Released", "release"],
    ["complete", "mark a task as completed", "Completed", "complete"],
    ["reopen", "make a completed task pending again", "Reopened", "reopen"],
    ["unbind", "separate a task from its worktree", "Separated the worktree from", "unbind"],
    ["delete", "delete a task that has no worktree", "Deleted", "remove"],
  ] as const) {
    onTask(name, description).action((id: Id) =>
      change(verb, id, (tasks, found) => tasks[useCase](found)),
    );
  }
}

function renderTasks(tasks: readonly Task[]): string {
  if (tasks.length === 0) return 'No tasks. Add one: wtask task add "Fix login"';
  return table(
    ["ID", "STATUS", "SUBJECT", "WORKTREE", "OWNER", "BLOCKED BY"],
    tasks.map((task) => [
      `#${task.id}`,
      task.needs_user
        ? { text: "needs you", style: "yellow" }
        : { text: task.status, style: STATUS_STYLES[task.status] },
      shorten(task.subject, 60),
      task.worktree ?? task.attempts.join(" "),
      task.owner ?? "",
      blockers(task),
    ]),
    { drop: ["WORKTREE"], shrink: "SUBJECT" },
  );
}

function renderTask(task: Task): string {
  const { integration, description } = task;
  const summary = fields({
    task: `#${task.id} ${task.subject}`,
    status: { text: task.status, style: STATUS_STYLES[task.status] },
    issue: task.issue?.url,
    work: task.needs_user ? null : task.work,
    owner: task.owner,
    "blocked by": blockers(task),
    worktree: task.last_worktree && `${task.last_worktree} (${task.worktree_state})`,
    attempts: task.attempts.join(", "),
    merged: integration && `into ${integration.target} as ${integration.commit.slice(0, 12)}`,
    updated: ago(task.updated_at),
  });
  const told = [
    task.needs_user && `It needs you: ${task.needs_user.message}`,
    task.summary && `The agent's summary: ${task.summary}`,
  ].flatMap((text) => (text ? printableLines(text) : []));
  const notes = task.notes.map(
    ({ author, text, at }) =>
      `Note by ${printable(author)}, ${ago(at)}:\n${printableLines(text).replace(/^/gm, "  ")}`,
  );
  return [summary, ...(description ? [printableLines(description)] : []), ...told, ...notes].join(
    "\n\n",
  );
}

function blockers(task: Task): string {
  return task.blocked_by.map((id) => `#${id}`).join(" ");
}
