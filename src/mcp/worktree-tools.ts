import { dirname } from "node:path";
import * as z from "zod";
import type { Finding, LoggedEvent, Worktree, WorktreeManager } from "../core/manager";
import { TEXT_LIMITS, type Controls } from "../core/shared";
import { isInside } from "../core/system";
import { pageOf } from "./caps";
import { offset, paging, taskId, worktree, worktreeName as name, worktreeState } from "./schemas";
import { runShell, shellInput, shellOutput } from "./shell-tool";
import type { Toolbox } from "./toolbox";

const LISTED_PATHS = 100;
const MAX_EVENT_LENGTH = 5000;

const ref = z.string().min(1).max(1000).optional();
const conflicts = z
  .boolean()
  .optional()
  .describe("Add conflicts with the target and with other worktrees. Slower.");

const reachable = worktree.extend({ access: z.string().optional().describe("How to work in it.") });

const findings = z.array(
  z.object({
    kind: z.string(),
    message: z.string(),
    paths: z.array(z.string()),
    items: z.array(z.string()),
    truncated: z.boolean(),
  }),
);
const keepInput = {
  name,
  reason: z.string().max(TEXT_LIMITS.reason).optional(),
  complete_task: z.boolean().optional().describe("Also mark its task as completed."),
};
const removeInput = {
  ...keepInput,
  release_task: z.boolean().optional().describe("On removal, make an unfinished task pending."),
};
type Closing = z.output<z.ZodObject<typeof removeInput>>;

export function addWorktreeTools(tools: Toolbox): void {
  addUsingTools(tools);
  addReadingTools(tools);
  addClosingTools(tools);
}

function addUsingTools(tools: Toolbox): void {
  const { manager } = tools;

  tools.add("worktree_create", {
    description:
      "Make a git worktree on a branch of its own, and set it up. Asked again, it returns the same one. Uncommitted changes do not come along.",
    effect: "setsUp",
    input: {
      name: name.optional().describe("Of A-Z a-z 0-9 . _ - /. By default, made from the task."),
      task_id: taskId.optional().describe("The task that it is for."),
      base_ref: ref.describe("The branch, tag or commit to start from."),
      branch: ref.describe("An existing branch to continue on instead."),
      new_branch: ref.describe("The new branch's exact name, if it matters."),
    },
    output: reachable.extend({ existed: z.boolean() }),
    call: async ({ name, task_id, base_ref, branch, new_branch }, controls) =>
      withAccess(
        manager,
        await manager.workflows.createReady(
          { name, taskId: task_id, from: base_ref, branch, newBranch: new_branch },
          controls,
        ),
      ),
  });

  tools.add("worktree_enter", {
    description:
      "Record that work starts in a worktree, and get its path. It does not change your own working folder.",
    effect: "adds",
    input: { name },
    output: reachable,
    call: async (input) => withAccess(manager, await manager.worktrees.enter(input.name)),
  });

  tools.add("worktree_run", {
    description: "Run a shell command that starts in a worktree. It is no sandbox.",
    effect: "runsCommands",
    input: { name, ...shellInput },
    output: shellOutput,
    call: (input, controls) => runShell(manager, input.name, input, controls),
  });
}

function addReadingTools(tools: Toolbox): void {
  const { manager } = tools;

  tools.add("worktree_list", {
    description: "List the worktrees, after the main checkout.",
    effect: "reads",
    input: {
      include_removed: z.boolean().optional(),
      status: z
        .boolean()
        .optional()
        .describe("Add changes, and whether each is merged and verified."),
      conflicts,
      offset,
    },
    output: z.object({ worktrees: z.array(worktreeState), ...paging }),
    call: async ({ include_removed, status, conflicts, offset }) => {
      const listed = await manager.worktrees.list({ removed: include_removed });
      await manager.forge.refreshInBackground(listed);
      const all =
        status || conflicts ? await manager.worktrees.states(listed, { conflicts }) : listed;
      const { items, ...page } = pageOf(all, offset);
      return { worktrees: items, ...page };
    },
  });

  tools.add("worktree_status", {
    description: "Show a worktree's changes, and what removing it would lose. Null is not known.",
    effect: "reads",
    input: { name, conflicts },
    output: worktreeState.extend({
      verdict: z
        .object({ blocks: findings, at_risk: findings, noted: findings, integrated: z.boolean() })
        .nullable(),
    }),
    call: async ({ name, conflicts }) => {
      const { verdict, ...state } = await manager.worktrees.status(name, { conflicts });
      await manager.forge.refreshInBackground([state]);
      if (!verdict) return { ...state, verdict };
      const { blocks, at_risk, noted } = verdict;
      return {
        ...state,
        verdict: { ...verdict, blocks: cut(blocks), at_risk: cut(at_risk), noted: cut(noted) },
      };
    },
  });

  tools.add("worktree_events", {
    description: "Show the latest events of tasks and worktrees, oldest first.",
    effect: "reads",
    input: {
      limit: z.int().positive().max(1000).default(20),
      name: name.optional(),
      task_id: taskId.optional(),
    },
    output: z.object({
      events: z.array(z.looseObject({ event: z.string(), ts: z.number() })),
      truncated: paging.truncated,
    }),
    call: ({ limit, name, task_id }) => {
      const { events } = manager.events({ limit, worktree: name, taskId: task_id });
      const { items, truncated } = pageOf(events.reverse().map(withoutLongDetails));
      return { events: items.reverse(), truncated };
    },
  });
}

function addClosingTools(tools: Toolbox): void {
  const { manager } = tools;

  tools.add("worktree_closeout", {
    description: "End the use of a worktree, as worktree_keep or worktree_remove does.",
    effect: "removes",
    input: { action: z.enum(["keep", "remove"]), ...removeInput },
    output: worktree,
    call: (input, controls) =>
      input.action === "keep" ? keep(manager, input) : remove(manager, input, controls),
  });

  tools.add("worktree_keep", {
    description: "Set a worktree aside. Its folder, branch and task stay.",
    effect: "adds",
    input: keepInput,
    output: worktree,
    call: (input) => keep(manager, input),
  });

  tools.add("worktree_remove", {
    description:
      "Move a worktree to the trash, from which the user can restore it. Its branch stays. Refused if any work exists only there.",
    effect: "removes",
    input: removeInput,
    output: worktree,
    call: (input, controls) => remove(manager, input, controls),
  });
}

/** A client is taken to have started the server in the folder that its own tools may write. */
function withAccess<T extends Worktree>(
  { location }: WorktreeManager,
  found: T,
): T & { access?: string } {
  if (isInside(location.openedFrom, found.path)) return found;
  const access = `It lies outside your own folder, where your own tools may be refused. Use worktree_read, worktree_write and worktree_run, unless the user has added ${dirname(found.path)} to your folders (--add-dir). Do not do its work in another checkout.`;
  return { ...found, access };
}

function keep(manager: WorktreeManager, input: Closing): Promise<Worktree> {
  const { name, reason, complete_task } = input;
  return manager.worktrees.keep(name, { reason, completeTask: complete_task });
}

/** There is no way to pass `discard` from here: a model never discards work. */
function remove(manager: WorktreeManager, input: Closing, controls: Controls): Promise<Worktree> {
  const { name, reason, complete_task, release_task } = input;
  const task = complete_task ? "complete" : release_task ? "release" : undefined;
  return manager.removal.remove(name, { reason, task }, controls);
}

function cut(all: Finding[]): z.input<typeof findings> {
  return all.map(({ paths, items, ...finding }) => ({
    ...finding,
    paths: paths.slice(0, LISTED_PATHS),
    items: items.slice(0, LISTED_PATHS),
    truncated: Math.max(paths.length, items.length) > LISTED_PATHS,
  }));
}

/** A discard lists every file, and a deleted task leaves its whole text. */
function withoutLongDetails(logged: LoggedEvent): LoggedEvent {
  if (JSON.stringify(logged).length <= MAX_EVENT_LENGTH) return logged;
  const { event, ts, worktree, task_id } = logged;
  return { event, ts, worktree, task_id, truncated: true };
}
