import * as z from "zod/mini";
import { holderSchema } from "../../system";
import { unset } from "./unset";

/** `reason` is an error code, or the outcome of the agent's turn. */
const needsUser = unset(z.object({ reason: z.string(), message: z.string(), at: z.number() }));

/** What `wtask work` keeps on a task. Each field needs a default. */
export const taskWorkFields = {
  /** From when a run takes the task until it is completed or released. */
  work: unset(
    z.object({
      agent: z.string(),
      /** The agent of each attempt, if the run makes attempts. */
      attempts: unset(z.array(z.string())),
      /** The run that has it. With neither a live one nor `needs_user`, it was interrupted. */
      holder: z.nullable(holderSchema),
      needs_user: needsUser,
    }),
  ),
  /** What the agent said that it did. */
  summary: unset(z.string()),
};

/** What it keeps on a worktree's record: all that the next run needs to go on. */
export const workFields = {
  work: unset(
    z.object({
      /** Stays set after a kill, and is null after any orderly end. */
      holder: z.nullable(holderSchema),
      step: z.enum(["agent", "verify", "merge", "done"]),
      /** Where the worktree was before the agent began. */
      start: z.object({ branch: z.nullable(z.string()), commit: z.string() }),
      /** How often a failed check has gone back to the agent. */
      retries: z.int(),
      /** The files at which our own update stopped, each with a digest of it as git left it. */
      conflicts: unset(z.array(z.object({ path: z.string(), digest: z.string() }))),
      /** The id of the content at the end. Uncommitted work that differs from it is a person's. */
      left: unset(z.string()),
      summary: unset(z.string()),
      needs_user: needsUser,
      at: z.number(),
    }),
  ),
};
