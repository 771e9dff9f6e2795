import * as z from "zod/mini";
import { holderSchema } from "../../system";
import { unset } from "./unset";

/** What steering keeps on a worktree's record. Each field needs a default. */
export const steeringFields = {
  /** For its agent, oldest first. */
  messages: z._default(
    z.array(
      z.object({
        id: z.string(),
        text: z.string(),
        at: z.number(),
        /** The process that is handing it over. Its receipt says whether it got that far. */
        taken_by: unset(holderSchema),
        /** Handed over for a turn that did not end well. It goes again only if the user asks. */
        unanswered: z._default(z.boolean(), false),
      }),
    ),
    () => [],
  ),
  /** The process that runs the agent's turns, and so delivers its messages. */
  courier: unset(z.object({ id: z.string(), holder: holderSchema })),
  /** Review comments that have not been sent. */
  comments: z._default(
    z.array(
      z.object({
        id: z.string(),
        /** Relative to the worktree, with slashes. */
        file: z.string(),
        /** From 1, as they were when the comment was written. */
        line: z.int(),
        end_line: z.int(),
        code: z.string(),
        /** The commit whose version of the file is meant. Null for the worktree's own. */
        commit: unset(z.string()),
        text: z.string(),
      }),
    ),
    () => [],
  ),
};
