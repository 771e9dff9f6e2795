import * as z from "zod/mini";
import { unset } from "./unset";
import { taskWorkFields } from "./work";

const taskState = z.object({
  status: z.enum(["pending", "in_progress", "completed"]),
  owner: unset(z.string()),
});

/** What an attempt keeps on its record. Each field needs a default. */
export const attemptFields = {
  /** The task that it tries. That is no binding: only the chosen attempt also has a `task_id`. */
  attempt_of: unset(z.int()),
  /** Counts a task's attempts from 1. */
  attempt_number: unset(z.int()),
  /** What choosing this attempt changed, for undoing it. */
  choice: unset(
    z.object({
      /** The keys of the attempts that were to go to the trash. */
      others: z.array(z.string()),
      /** The key of the attempt that had been chosen before. */
      replaced: unset(z.string()),
      task: z.object({ before: z.extend(taskState, taskWorkFields), after: taskState }),
      at: z.number(),
    }),
  ),
};
