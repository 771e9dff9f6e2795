import * as z from "zod";
import type { WorktreeManager } from "../core/manager";
import { shorten } from "../core/shared";
import { pageOf } from "./caps";
import { taskWithNotes } from "./schemas";

const MAX_DESCRIPTION_LENGTH = 20_000;

/** What a teammate hears of with any answer. */
export const news = z.object({
  task_changes: z
    .array(
      taskWithNotes
        .pick({
          subject: true,
          description: true,
          blocked_by: true,
          status: true,
          owner: true,
          worktree: true,
          notes: true,
        })
        .partial()
        .extend({ task_id: z.int(), truncated: z.boolean().optional() }),
    )
    .optional()
    .describe(
      "What others changed in your task, and their new notes. If truncated, call task_get.",
    ),
  messages: z.array(z.string()).optional().describe("From the user or the lead. Act on them."),
});

export type News = z.output<typeof news>;

/** Each piece is given once. A failure leaves it for the next answer, and spoils none. */
export async function takeNews(
  { tasks, steering }: WorktreeManager,
  owner: string,
  warnings: string[],
): Promise<News> {
  const found: News = {};
  try {
    for (const change of await tasks.takeNews(owner)) {
      const notes = pageOf(change.notes ?? []);
      const description = change.description && shorten(change.description, MAX_DESCRIPTION_LENGTH);
      const truncated = notes.truncated || description !== change.description;
      (found.task_changes ??= []).push({
        ...change,
        ...(description && { description }),
        ...(change.notes && { notes: notes.items }),
        ...(truncated && { truncated }),
      });
    }
    for (const { owner: holder, worktree } of tasks.list()) {
      const text = holder === owner && worktree !== null && (await steering.takeMessages(worktree));
      if (text) (found.messages ??= []).push(text);
    }
  } catch (error) {
    warnings.push(
      `Your task's changes and messages could not be read: ${(error as Error).message}`,
    );
  }
  return found;
}
