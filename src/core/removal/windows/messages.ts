import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Repository } from "../../repository";
import { parseStored } from "../../shared";
import { ensureFolder, readTextIfPresent, writeAtomically } from "../../system";

// A window is reached through files in the shared git folder, which works from a container too.
// `<lease>.<key>.ask` is answered by `<lease>.<key>.answer`; both sides wait for file events.

export const requestSchema = z.union([
  z.object({ type: z.literal("report") }),
  /** The window stays if it has unsaved editors other than the `approved` ones. */
  z.object({ type: z.literal("leave"), approved: z.array(z.string()) }),
]);

export const answerSchema = z.object({
  /** Before it left, if it did. */
  unsaved: z.array(z.string()),
  /** The process ids of its terminals' shells. */
  shells: z.array(z.number()),
  /** Why it could not do as asked. */
  error: z.optional(z.string()),
});

export type WindowRequest = z.infer<typeof requestSchema>;
export type WindowAnswer = z.infer<typeof answerSchema>;

export function openMailbox({ store }: Repository): string {
  const mailbox = join(store.folder, "windows");
  ensureFolder(store.folder);
  ensureFolder(mailbox);
  return mailbox;
}

export function send(file: string, message: WindowRequest | WindowAnswer): void {
  writeAtomically(file, JSON.stringify(message), { flush: false });
}

/** Reads a message and deletes it. Null if there is none, or none that this version understands. */
export function receive<T>(file: string, schema: z.ZodMiniType<T>): T | null {
  const text = readTextIfPresent(file);
  if (text === null) return null;
  rmSync(file, { force: true });
  return parseStored(schema, text);
}
