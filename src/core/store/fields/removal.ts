import * as z from "zod/mini";
import { unset } from "./unset";

const taskState = z.object({
  status: z.enum(["pending", "in_progress", "completed"]),
  owner: unset(z.string()),
});

/** What removal keeps on a worktree's record. Each field needs a default. */
export const removalFields = {
  /** Set for as long as a removed worktree has an entry in the trash. */
  trash: unset(
    z.object({
      path: z.string(),
      /** The git folder that last put the entry in order. Another, or none, has yet to do so. */
      repository: unset(z.string()),
      /** Only an entry whose deletion has not begun can be restored. */
      state: z.enum(["whole", "compacted", "deleting"]),
      expires_at: z.number(),
      /** Null until it has been measured. */
      bytes: unset(z.number()),
      /** Why compaction or deletion is stuck. */
      problem: unset(z.string()),
      /** Background work that had to wait or has failed is not tried again before this time. */
      retry_at: unset(z.number()),
      /** The state that the removal changed, for a restore to bring back. */
      undo: z.object({
        status: z.enum(["active", "kept"]),
        closeout: unset(
          z.object({ action: z.literal("keep"), reason: unset(z.string()), at: z.number() }),
        ),
        task: unset(z.object({ before: taskState, after: taskState })),
      }),
    }),
  ),
};
