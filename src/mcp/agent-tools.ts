import * as z from "zod";
import type { Task } from "../core/manager";
import { invalid, now, shorten, type Controls } from "../core/shared";
import { MAX_OUTPUT_LENGTH, pageOf } from "./caps";
import { taskId, taskWithNotes, worktree, worktreeName as name } from "./schemas";
import { LEAD } from "./task-tools";
import type { Toolbox } from "./toolbox";

export function addAgentTool(tools: Toolbox): void {
  tools.add("worktree_agent", {
    description:
      "Start one of the user's coding agents on a task, or send a message to the agent or teammate that has it. A task gets its worktree. The agent goes on by itself: call wait with the name.",
    effect: "runsCommands",
    input: {
      name: name.optional(),
      task_id: taskId.optional().describe("In place of name."),
      message: z
        .string()
        .min(1)
        .max(100_000)
        .optional()
        .describe("Continues the conversation. An agent at work gets it after its turn."),
      agent: z
        .string()
        .min(1)
        .max(100)
        .optional()
        .describe("Such as claude or codex, if there are several."),
    },
    output: z.object({
      name: z.string(),
      agent: z.string().nullable(),
      delivery: z.string().describe("started or queued."),
    }),
    call: ({ task_id, ...input }, controls) =>
      tools.manager.workflows.delegate({ ...input, taskId: task_id }, controls),
  });
}

const callId = z.string().min(1).max(100).describe("Of a call that answered still_running.");

const awaited = worktree
  .pick({ name: true, task_id: true, agent: true, last_turn: true, needs_user: true })
  .extend({ at_work: z.boolean(), undelivered: z.int(), notes: taskWithNotes.shape.notes });

/** It is no call of its own, or a wait that takes long would need another. */
export function addWaitTool(tools: Toolbox): void {
  const { manager, calls, owner } = tools.serving;
  const tool = { effect: "reads", output: z.looseObject({}) } as const;
  if (owner !== undefined) {
    const description = "Go on waiting for a long call, and get its result.";
    tools.register(
      "wait",
      { ...tool, description, input: { call_id: callId } },
      (input, controls) => calls.wait(input.call_id, controls),
    );
    return;
  }

  // Older notes are for task_get. Newer ones are told once, also if they came between two waits.
  const began = now();
  const toldUntil = new Map<number | null, number>();
  const isNews = (task: number, { author, at }: Task["notes"][number]): boolean =>
    author !== LEAD && at > (toldUntil.get(task) ?? began);
  const forAgents = async (names: string[], controls: Controls): Promise<object> => {
    const options = { timeoutSeconds: calls.patienceSeconds, isNews };
    const found = await manager.workflows.waitForAgents(names, options, controls);
    const room = Math.floor(MAX_OUTPUT_LENGTH / names.length / 2);
    const agents = found.map((it) => {
      const notes = pageOf(it.notes, 0, room).items;
      for (const { at } of notes) toldUntil.set(it.task_id ?? it.attempt_of, at);
      const turn = it.last_turn;
      const last_turn = turn?.summary ? { ...turn, summary: shorten(turn.summary, room) } : turn;
      return awaited.parse({ ...it, notes, last_turn });
    });
    return { agents };
  };
  const description =
    "Wait for a long call's result, or until the agent of one of these worktrees has ended its turn, needs the user or adds a note. If all are still at_work, wait again.";
  const input = { call_id: callId.optional(), names: z.array(name).min(1).max(50).optional() };
  tools.register("wait", { ...tool, description, input }, async ({ call_id, names }, controls) => {
    if (call_id !== undefined && !names) return calls.wait(call_id, controls);
    if (names && call_id === undefined) return forAgents(names, controls);
    throw invalid("bad_call", "Give either call_id or names.");
  });
}
