import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { formatBytes, t, TEXT_LIMITS, toWtaskError } from "../shared";
import type { LoggedEvent } from "../store";
import { ifPresent, listIfPresent, readTextIfPresent } from "../system";

// Reads the files of the learn-claude-code harness, in all its versions. It writes them in place,
// so any of them may be half written.

export interface SkippedImport {
  source: string;
  reason: string;
}

export interface HarnessState {
  tasks: (HarnessTask & { source: string })[];
  worktrees: HarnessWorktree[];
  events: HarnessEvent[];
  skipped: SkippedImport[];
}

export type HarnessTask = z.infer<typeof taskSchema>;
export type HarnessWorktree = z.infer<typeof worktreeSchema>;
/** Its task is named by the harness's id. */
export interface HarnessEvent extends Pick<LoggedEvent, "event" | "ts" | "worktree"> {
  task: string | null;
  details: Record<string, unknown>;
}

export const INDEX_FILE = ".worktrees/index.json";
const EVENTS_FILE = ".worktrees/events.jsonl";
const MAX_FILE_BYTES = 50_000_000;

/** Unset is "", null or absent. */
function optional<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T | null> {
  const blankToNull = z.transform((value): unknown => (value === "" ? null : (value ?? null)));
  return z.prefault(z.pipe(blankToNull, z.nullable(schema)), null);
}

const id = z.pipe(z.union([z.int(), z.string().check(z.minLength(1))]), z.transform(String));
const text = optional(z.string());
const time = optional(z.number());
const closeout = optional(
  z.object({
    action: optional(z.enum(["keep", "kept", "remove", "removed"])),
    reason: text,
    at: time,
  }),
);

const taskSchema = z.object({
  id,
  subject: z.string().check(z.regex(/\S/), z.maxLength(TEXT_LIMITS.subject)),
  description: optional(z.string().check(z.maxLength(TEXT_LIMITS.description))),
  status: optional(z.enum(["pending", "in_progress", "completed", "deleted"])),
  owner: optional(z.string().check(z.maxLength(TEXT_LIMITS.owner))),
  blockedBy: optional(z.array(id)),
  worktree: text,
  worktree_state: text,
  last_worktree: text,
  closeout,
  created_at: time,
  updated_at: time,
});

const worktreeSchema = z.object({
  name: z.string().check(z.minLength(1)),
  path: text,
  branch: text,
  task_id: optional(id),
  status: text,
  closeout,
  created_at: time,
  last_entered_at: time,
  last_command_at: time,
  last_command_preview: text,
  kept_at: time,
  removed_at: time,
});

const indexSchema = z.object({ worktrees: z.array(z.unknown()) });

const eventSchema = z.looseObject({
  event: text,
  type: text,
  ts: z.number(),
  task_id: optional(id),
  task: optional(z.union([id, z.object({ id: optional(id) })])),
  worktree: optional(z.union([z.string(), z.object({ name: text })])),
});

/** A worktree that only a task's file tells of. */
export function worktreeFrom(fields: Partial<HarnessWorktree>): HarnessWorktree {
  return worktreeSchema.parse(fields);
}

export function listTaskFiles(checkout: string): string[] {
  return listIfPresent(join(checkout, ".tasks"))
    .filter((name) => /^task_.*\.json$/.test(name))
    .map((name) => `.tasks/${name}`);
}

export function readHarness(checkout: string): HarnessState {
  const skipped: SkippedImport[] = [];
  /** One item or, with the reason noted, none. */
  const attempt = <T>(source: string, read: () => T): T[] => {
    try {
      return [read()];
    } catch (error) {
      skipped.push({ source, reason: toWtaskError(error).message });
      return [];
    }
  };
  const read = (file: string): string | null => readLimited(join(checkout, file));

  const tasks = listTaskFiles(checkout).flatMap((source) =>
    attempt(source, () => ({ ...check(taskSchema, parseJson(read(source) ?? "")), source })),
  );
  const worktrees = attempt(INDEX_FILE, () =>
    check(indexSchema, parseJson(read(INDEX_FILE) ?? '{"worktrees": []}')),
  )
    .flatMap((index) => index.worktrees)
    .flatMap((entry, at) => attempt(`${INDEX_FILE}[${at}]`, () => check(worktreeSchema, entry)));
  const events = attempt(EVENTS_FILE, () => read(EVENTS_FILE) ?? "")
    .flatMap((log) => log.split(/\r\n?|\n/))
    .flatMap((line, at) =>
      line.trim() === "" ? [] : attempt(`${EVENTS_FILE}:${at + 1}`, () => parseEvent(line)),
    );
  return { tasks, worktrees, events, skipped };
}

function parseEvent(line: string): HarnessEvent {
  const { event, type, ts, task_id, task, worktree, ...details } = check(
    eventSchema,
    parseJson(line),
  );
  const name = event ?? type;
  if (name === null) throw new Error(t("It names no event."));
  return {
    event: name,
    ts,
    task: task_id ?? (typeof task === "string" ? task : (task?.id ?? null)),
    worktree: typeof worktree === "string" ? worktree : (worktree?.name ?? null),
    details,
  };
}

function readLimited(file: string): string | null {
  if ((ifPresent(() => statSync(file))?.size ?? 0) > MAX_FILE_BYTES) {
    throw new Error(t("It is larger than {0}.", formatBytes(MAX_FILE_BYTES)));
  }
  return readTextIfPresent(file);
}

function parseJson(text: string): unknown {
  if (text.includes("\ufffd")) throw new Error(t("It is not saved as UTF-8."));
  try {
    return JSON.parse(text);
  } catch (cause) {
    const { message } = toWtaskError(cause);
    throw new Error(t("It is empty, half written or not JSON: {0}", message), { cause });
  }
}

function check<T>(schema: z.ZodMiniType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".");
  throw new Error(
    field
      ? t('Its "{0}" is missing, too long or of the wrong kind.', field)
      : t("It is not a JSON object."),
  );
}
