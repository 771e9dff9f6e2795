import { appendFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { findLive, logFolder, requireReadable, surveyWorktrees } from "../model";
import type { Repository } from "../repository";
import { invalid, shorten, t } from "../shared";
import { deleteFile, ensureFolder, exists, listIfPresent, readTextIfPresent } from "../system";

export interface Log {
  /** Whose output it is. */
  name: string;
  /** Without colours. */
  output: string;
}

export interface LogQuery {
  /** Only the log of this name. */
  only?: string;
  /** How many of each log's last lines. */
  lines?: number;
}

/** A log is two files of about this size: the one being written, and the one before. */
const PART_BYTES = 512 * 1024;
const DEFAULT_LINES = 200;
const FOLLOW_MS = 250;

/** Starts a log anew, and returns what adds to it. */
export function openLog(gitDir: string, name: string): (text: string) => void {
  for (const part of partsOf(gitDir, name)) deleteFile(part);
  return appendLog(gitDir, name);
}

/** Returns what adds to a log, after what it holds. */
export function appendLog(gitDir: string, name: string): (text: string) => void {
  const [older, file] = partsOf(gitDir, name);
  ensureFolder(logFolder(gitDir));
  let size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const write = (text: string): void => {
    try {
      if (size >= PART_BYTES) {
        size = 0;
        renameSync(file, older);
      }
      appendFileSync(file, text, { mode: 0o600 });
      size += Buffer.byteLength(text);
    } catch {
      // A full disk costs the log, not the program that writes it.
    }
  };
  write("");
  return write;
}

/** The latest output of each program that has a log in the worktree, running or not. */
export async function readLogs(
  repo: Repository,
  name: string,
  { only, lines = DEFAULT_LINES }: LogQuery = {},
): Promise<Log[]> {
  const gitDir = await recordFolder(repo, name);
  return logNames(gitDir, only).map((it) => ({ name: it, output: lastLines(gitDir, it, lines) }));
}

/** Gives the last lines, and then each whole line as it comes, until an abort or the removal. */
export async function followLogs(
  repo: Repository,
  name: string,
  { only, lines = DEFAULT_LINES }: LogQuery,
  { onLog, signal }: { onLog: (log: Log) => void; signal?: AbortSignal },
): Promise<void> {
  const gitDir = await recordFolder(repo, name);
  const seen = new Map<string, string[]>();
  let names = logNames(gitDir, only);
  while (!signal?.aborted && exists(gitDir)) {
    for (const log of names) {
      const [older = "", latest = ""] = readParts(gitDir, log);
      const before = seen.get(log);
      const text = older + latest;
      const whole = text.slice(0, text.lastIndexOf("\n") + 1);
      seen.set(log, [older, whole]);
      const added = before ? addedSince(before, older, whole) : tail(whole, lines);
      if (added) onLog({ name: log, output: stripVTControlCharacters(added) });
    }
    await sleep(FOLLOW_MS);
    if (only === undefined) names = logNames(gitDir);
  }
}

/** The log may have dropped its older part since, or have been started anew. */
function addedSince(
  [olderBefore = "", shown = ""]: string[],
  older: string,
  whole: string,
): string {
  const kept = older === olderBefore ? shown : shown.slice(olderBefore.length);
  return whole.startsWith(kept) ? whole.slice(kept.length) : whole;
}

export function lastLines(gitDir: string, name: string, lines: number): string {
  return stripVTControlCharacters(tail(readParts(gitDir, name).join(""), lines));
}

function tail(text: string, lines: number): string {
  const all = text.split(/(?<=\n)/);
  return all.slice(Math.max(0, all.length - lines)).join("");
}

function logNames(gitDir: string, only?: string): string[] {
  const names = listIfPresent(logFolder(gitDir)).flatMap((it) => /^.+(?=\.log$)/.exec(it) ?? []);
  if (only === undefined) return names.sort();
  if (names.includes(only)) return [only];
  throw invalid("log_not_found", t('There is no output of "{0}".', shorten(only, 80)));
}

async function recordFolder(repo: Repository, name: string): Promise<string> {
  return requireReadable(findLive(repo, await surveyWorktrees(repo), name)).gitDir;
}

function readParts(gitDir: string, name: string): string[] {
  return partsOf(gitDir, name).map((part) => readTextIfPresent(part) ?? "");
}

function partsOf(gitDir: string, name: string): [older: string, latest: string] {
  const file = join(logFolder(gitDir), `${name}.log`);
  return [`${file}.1`, file];
}
