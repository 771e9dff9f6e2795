import * as z from "zod/mini";
import { unset } from "./unset";

/** What agents keeps on a worktree's record. Each field needs a default. */
export const agentsFields = {
  /** The agent that worked here last. */
  agent: unset(
    z.object({
      name: z.string(),
      state: z.enum(["running", "waiting", "finished", "failed", "stopped"]),
      since: z.number(),
      exit_code: unset(z.int()),
      /** The lease that it lives by. Null for one that we did not start, which only reports. */
      lease: unset(z.string()),
    }),
  ),
};
