import * as z from "zod/mini";
import { stackFields } from "./stacks";
import { unset } from "./unset";

/** What integration keeps on a worktree's record. Each field needs a default. */
export const integrationFields = {
  /** The last verification. It holds only for the content `tree` and the digest `commands`. */
  verification: unset(
    z.object({ passed: z.boolean(), tree: z.string(), commands: z.string(), at: z.number() }),
  ),
  /** Our latest integrations, oldest first: the work up to `head` moved a target `from` `to`. */
  landings: z._default(
    z.array(z.object({ head: z.string(), from: z.string(), to: z.string() })),
    () => [],
  ),
  /**
   * The latest update, for undoing it. `to` is null if it stopped at conflicts or was interrupted.
   * The updates of one command share their `run`.
   */
  last_update: unset(
    z.object({
      run: z.string(),
      branch: unset(z.string()),
      from: z.string(),
      to: unset(z.string()),
      target: z.string(),
      stands_on: stackFields.stands_on,
      at: z.number(),
    }),
  ),
  /** Why the latest integration failed. It holds only while the worktree is at `head`. */
  integration_failure: unset(
    z.object({
      code: z.string(),
      message: z.string(),
      target: z.string(),
      head: z.string(),
      at: z.number(),
    }),
  ),
};
