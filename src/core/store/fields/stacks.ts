import * as z from "zod/mini";
import { unset } from "./unset";

/** What a stacked worktree keeps on its record. Each field needs a default. */
export const stackFields = {
  /**
   * The worktrees whose work it builds on. `commit` is the latest that it took from one, and
   * `landed_before` is where that one's last landing had moved a target by then.
   */
  stands_on: z._default(
    z.array(
      z.object({
        key: z.string(),
        name: z.string(),
        commit: z.string(),
        landed_before: unset(z.string()),
        /** It has left that one, unless its head has this commit: the rebase was aborted or undone. */
        detached: unset(z.object({ unless_it_has: unset(z.string()) })),
      }),
    ),
    () => [],
  ),
  /**
   * The commits that its own work has been put on, oldest first. Only those that its head contains
   * count, so an update that is aborted or undone needs no correction here.
   */
  foundations: z._default(z.array(z.string()), () => []),
};
