import * as z from "zod/mini";
import { unset } from "./unset";

/** What integration keeps on a worktree's record. Each field needs a default. */
export const integrationFields = {
  /** The last verification. It holds only for the content `tree` and the digest `commands`. */
  verification: unset(
    z.object({ passed: z.boolean(), tree: z.string(), commands: z.string(), at: z.number() }),
  ),
};
