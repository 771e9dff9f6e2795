import * as z from "zod";
import { shorten, TEXT_LIMITS } from "../core/shared";
import { pageOf } from "./caps";
import { offset, paging, task, taskId, taskStatus, worktreeName } from "./schemas";
import type { Toolbox } from "./toolbox";

const LISTED_DESCRIPTION_LENGTH = 300;

const subject = z.string().min(1).max(TEXT_LIMITS.subject).describe("One line.");
const description = z.string().max(TEXT_LIMITS.description).optional();
const blockedBy = z.array(taskId).max(1000).optional().describe("Tasks to be completed first.");

export function addTaskReadingTools(tools: Toolbox): void {
  const { tasks } = tools.manager;

  tools.add("task_list", {
    description: "List the tasks. A long description is cut, and ends in …; task_get has it all.",
    effect: "reads",
    input: { status: taskStatus.optional(), offset },
    output: z.object({ tasks: z.array(task), ...paging }),
    call: (input) => {
      const listed = tasks
        .list()
        .filter(({ status }) => status === (input.status ?? status))
        .map((it) => ({
          ...it,
          description: it.description && shorten(it.description, LISTED_DESCRIPTION_LENGTH),
        }));
      const { items, ...page } = pageOf(listed, input.offset);
      return { tasks: items, ...page };
    },
  });

  tools.add("task_get", {
    description: "Show one task in full.",
    effect: "reads",
    input: { task_id: taskId },
    output: task,
    call: (input) => tasks.get(input.task_id),
  });
}

export function addLeadTaskTools(tools: Toolbox): void {
  const { tasks, agents } = tools.manager;

  tools.add("task_create", {
    description: "Add a task. Then give it a worktree with worktree_create.",
    effect: "adds",
    input: { subject, description, blocked_by: blockedBy },
    output: task,
    call: (input) => tasks.add({ ...input, blockedBy: input.blocked_by }),
  });

  tools.add("task_update", {
    description: "Change the given fields of a task. The status pending also ends its claim.",
    effect: "overwrites",
    input: {
      task_id: taskId,
      subject: subject.optional(),
      description,
      blocked_by: blockedBy,
      status: taskStatus.optional(),
      owner: z.string().max(TEXT_LIMITS.owner).optional().describe('Who claims it; "" releases.'),
    },
    output: task,
    call: (input) => agents.updateTask(input.task_id, { ...input, blockedBy: input.blocked_by }),
  });

  tools.add("task_bind_worktree", {
    description: "Give a task an existing worktree. Each can have only one of the other.",
    effect: "adds",
    input: { task_id: taskId, name: worktreeName },
    output: task,
    call: (input) => tasks.bind(input.task_id, input.name),
  });
}
