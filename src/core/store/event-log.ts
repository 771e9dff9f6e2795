import * as fs from "node:fs";
import * as z from "zod/mini";
import { parseStored } from "../shared";
import { ifPresent } from "../system";
import { unset } from "./fields/unset";

export interface EventFields {
  worktree?: string | null;
  task_id?: number | null;
  [field: string]: unknown;
}

export interface LoggedEvent extends EventFields {
  event: string;
  ts: number;
  worktree: string | null;
  task_id: number | null;
}

export interface EventQuery {
  limit: number;
  worktree?: string;
  taskId?: number;
}

export interface EventPage {
  /** Oldest first. */
  events: LoggedEvent[];
  /** Lines passed over because a crash or an edit had torn them. */
  torn: number;
}

const eventSchema = z.looseObject({
  event: z.string(),
  ts: z.number(),
  worktree: unset(z.string()),
  task_id: unset(z.number()),
});

const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;

export function appendEvents(file: string, events: readonly LoggedEvent[]): void {
  if (events.length === 0) return;
  const descriptor = fs.openSync(file, "a+", 0o600);
  try {
    const { size } = fs.fstatSync(descriptor);
    const last = Buffer.of(NEWLINE);
    if (size > 0) fs.readSync(descriptor, last, 0, 1, size - 1);
    const lines = events.map((event) => `${JSON.stringify(event)}\n`).join("");
    // A torn last line must not swallow the next one.
    fs.appendFileSync(descriptor, last[0] === NEWLINE ? lines : `\n${lines}`);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Reads from the end, so the latest events cost the same however long the log is. */
export function readEvents(file: string, { limit, worktree, taskId }: EventQuery): EventPage {
  const page: EventPage = { events: [], torn: 0 };
  for (const line of linesFromEnd(file)) {
    if (page.events.length >= limit) break;
    if (line.trim() === "") continue;
    const event = parseEvent(line);
    if (!event) page.torn++;
    else if (worktree !== undefined && event.worktree !== worktree) continue;
    else if (taskId === undefined || event.task_id === taskId) page.events.push(event);
  }
  page.events.reverse();
  return page;
}

function parseEvent(line: string): LoggedEvent | null {
  // Trimming also drops a byte-order mark.
  return parseStored(eventSchema, line.trim());
}

function* linesFromEnd(file: string): Generator<string> {
  const descriptor = ifPresent(() => fs.openSync(file, "r"));
  if (descriptor === null) return;
  try {
    let unfinished: Buffer[] = [];
    for (let end = fs.fstatSync(descriptor).size; end > 0; end -= CHUNK_BYTES) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, end));
      fs.readSync(descriptor, chunk, 0, chunk.length, end - chunk.length);
      const firstBreak = chunk.indexOf(NEWLINE);
      if (firstBreak < 0) {
        unfinished.unshift(chunk);
        continue;
      }
      const wholeLines = Buffer.concat([chunk.subarray(firstBreak + 1), ...unfinished]);
      yield* wholeLines.toString().split("\n").reverse();
      unfinished = [chunk.subarray(0, firstBreak)];
    }
    yield Buffer.concat(unfinished).toString();
  } finally {
    fs.closeSync(descriptor);
  }
}
