import * as z from "zod/mini";
import { holderSchema } from "../../system";
import { unset } from "./unset";

export const notesFields = {
  /** Oldest first, and only ever added to. */
  notes: z._default(
    z.array(z.looseObject({ author: z.string(), text: z.string(), at: z.number() })),
    () => [],
  ),
  /** Each MCP teammate that holds the task, or has yet to hear otherwise, and what it was told. */
  told: z._default(
    z.array(
      z.object({
        owner: z.string(),
        notes: z.int(),
        fields: z.record(z.string(), z.string()),
        /** The MCP server through which it works. */
        server: unset(holderSchema),
      }),
    ),
    () => [],
  ),
};
