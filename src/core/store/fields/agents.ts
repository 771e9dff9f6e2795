import * as z from "zod/mini";
import { unset } from "./unset";

/** What agents keeps on a worktree's record. Each field needs a default. */
export const agentsFields = {
  /** The agent that worked here last. */
  agent: unset(
    z.object({
      name: z.string(),
      /** `open` is stored as `running` with `agent_open`, as a new value would be a new format. */
      state: z.enum(["open", "running", "waiting", "finished", "failed", "stopped"]),
      since: z.number(),
      exit_code: unset(z.int()),
      /** The lease that it lives by. Null for one that we did not start, which only reports. */
      lease: unset(z.string()),
    }),
  ),
  /** That agent's program is there, and has not said whether it works or waits. */
  agent_open: z._default(z.boolean(), false),
  /** What a follow-up continues. The id is null until the agent is known to have one. */
  conversation: unset(
    z.object({
      agent: z.string(),
      id: unset(z.string()),
      task_id: unset(z.int()),
      unattended: z.boolean(),
      /** In a terminal, its turn has ended. It is at no dialog. */
      idle: z._default(z.boolean(), false),
      /** What the agent last gave as the cost of the whole conversation. */
      cost_usd: unset(z.number()),
    }),
  ),
  /** How the last unattended turn ended. The totals are of all such turns here. */
  last_turn: unset(
    z.object({
      agent: z.string(),
      outcome: z.enum(["done", "failed", "timed_out", "needs_permission", "stopped"]),
      summary: unset(z.string()),
      cost_usd: unset(z.number()),
      seconds: z.number(),
      /** What it asked for and was refused. */
      permissions: z.array(z.string()),
      exit_code: unset(z.int()),
      at: z.number(),
      total_seconds: z.number(),
      total_cost_usd: unset(z.number()),
    }),
  ),
};
