import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { readGitLink } from "../../git";
import type { Repository } from "../../repository";
import { digest, parseStored } from "../../shared";
import {
  deleteFile,
  ensureFolder,
  ifPresent,
  listIfPresent,
  readTextIfPresent,
  samePath,
  uniqueKey,
  writeAtomically,
} from "../../system";

// VS Code keeps a closed window's unsaved text under the path of its folder, where we cannot read
// it and a move strands it. So each window also keeps it in git's record, which follows the worktree.

const FOLDER = "wtask-unsaved";

const editorSchema = z.object({
  /** From the worktree's top with forward slashes, or absolute. An untitled editor has its title. */
  path: z.string(),
  /** Null for an editor that is not text: the window saves that one itself when it leaves. */
  text: z.nullable(z.string()),
  untitled: z.optional(z.boolean()),
  language: z.optional(z.string()),
  /** Since when it is unsaved, in milliseconds. */
  since: z.optional(z.number()),
});

const recordSchema = z.object({
  /** Where VS Code brings these editors back by itself. Null if it has let go of them. */
  top: z.nullable(z.string()),
  editors: z.array(editorSchema),
});

export type UnsavedEditor = z.infer<typeof editorSchema>;
type UnsavedRecord = z.infer<typeof recordSchema>;

export interface StrandedText {
  /** Null if it has no file, or would now overwrite a newer one. */
  file: string | null;
  text: string;
  language?: string;
}

/** Replaces what the window on `place`, a folder or workspace file, has recorded before. */
export function recordUnsaved(
  gitDir: string,
  { top, place }: { top: string; place: string },
  editors: UnsavedEditor[],
): void {
  write(gitDir, digest(`${top}\0${place}`).slice(0, 16), { top, editors });
}

/** For editors that are about to be closed. The next window on the worktree opens them again. */
export function leaveUnsaved(gitDir: string, editors: UnsavedEditor[]): void {
  write(gitDir, uniqueKey(), { top: null, editors });
}

/** The same for a window that follows its worktree to `top`. Throws unless the text is safe. */
export function carryUnsaved(_repo: Repository, top: string, editors: UnsavedEditor[]): void {
  leaveUnsaved(readGitLink(top) ?? join(top, ".git"), editors);
}

/** The unsaved editors of all windows, open or closed. */
export function recordedUnsaved(gitDir: string | null): UnsavedEditor[] {
  return [...readRecords(gitDir).values()].flatMap(({ editors }) => editors);
}

/** Offers `open` each text that VS Code will not bring back at `top`, and then forgets it. */
export function reopenUnsaved(
  _repo: Repository,
  top: string,
  open: (text: StrandedText) => Promise<void>,
): Promise<void> {
  const isStranded = (record: UnsavedRecord): boolean => !record.top || !samePath(record.top, top);
  return takeUnsaved(readGitLink(top), isStranded, async (editor) => {
    const { path, text, untitled, language, since = 0 } = editor;
    const file = resolve(top, path);
    const isCurrent = !untitled && (ifPresent(() => statSync(file))?.mtimeMs ?? Infinity) <= since;
    if (text !== null) await open({ file: isCurrent ? file : null, text, language });
  });
}

/** A record goes only once `take` has dealt with all its editors. */
export async function takeUnsaved(
  gitDir: string | null,
  isWanted: (record: UnsavedRecord) => boolean,
  take: (editor: UnsavedEditor) => Promise<void>,
): Promise<void> {
  for (const [file, record] of readRecords(gitDir)) {
    if (!isWanted(record)) continue;
    for (const editor of record.editors) await take(editor);
    deleteFile(file);
  }
}

function write(gitDir: string, id: string, record: UnsavedRecord): void {
  const file = join(gitDir, FOLDER, `${id}.json`);
  if (record.editors.length === 0) {
    deleteFile(file);
    return;
  }
  ensureFolder(join(gitDir, FOLDER));
  writeAtomically(file, JSON.stringify(record), { flush: record.top === null });
}

function readRecords(gitDir: string | null): Map<string, UnsavedRecord> {
  const records = new Map<string, UnsavedRecord>();
  if (!gitDir) return records;
  for (const name of listIfPresent(join(gitDir, FOLDER)).filter((it) => it.endsWith(".json"))) {
    const file = join(gitDir, FOLDER, name);
    const record = parseStored(recordSchema, readTextIfPresent(file));
    if (record) records.set(file, record);
  }
  return records;
}
