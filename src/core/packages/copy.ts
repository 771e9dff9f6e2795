import * as fs from "node:fs";
import { join } from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import * as z from "zod/mini";
import { cancelled, hasErrorCode, parseStored } from "../shared";
import { askSystemPatiently, nextTick, readTextIfPresent } from "../system";
import type { Kept } from "./shelf";

/** `shared` is a hard link into the package manager's store. A parent comes before what it holds. */
export interface Item {
  kind: "folder" | "file" | "shared" | "link";
  /** Begins with the position of its package folder. */
  path: string;
  mode: number;
  mtimeMs: number;
  target?: string;
}

const spanSchema = z.object({ start: z.number(), end: z.number() });

/** When files were written, by the disk's clock. */
export type WriteTime = z.infer<typeof spanSchema>;

const MAX_BUSY_MS = 20;

/** Synchronous calls cost a third as much; the pauses keep an editor responsive. */
export async function forEachPatiently<T>(
  items: Iterable<T>,
  work: (item: T) => void,
  signal?: AbortSignal,
): Promise<void> {
  let lastPause = performance.now();
  for (const item of items) {
    work(item);
    if (performance.now() - lastPause < MAX_BUSY_MS) continue;
    await letOthersRun();
    if (signal?.aborted) throw cancelled();
    lastPause = performance.now();
  }
}

/** Keeps every date: npm's and Python's caches go by them, and so does `isUntouched`. */
export async function copyItems(
  items: readonly Item[],
  sourceOf: (path: string) => string,
  to: string,
  signal?: AbortSignal,
): Promise<void> {
  const date = ({ path, mtimeMs }: Item): void =>
    fs.lutimesSync(`${to}/${path}`, mtimeMs / 1000, mtimeMs / 1000);
  const copy = (item: Item): void => {
    const { kind, path, mode, target = "" } = item;
    if (kind === "folder") fs.mkdirSync(`${to}/${path}`, mode);
    else if (kind === "shared") fs.linkSync(sourceOf(path), `${to}/${path}`);
    else {
      if (kind === "link") fs.symlinkSync(target, `${to}/${path}`);
      else fs.copyFileSync(sourceOf(path), `${to}/${path}`, fs.constants.COPYFILE_FICLONE);
      date(item);
    }
  };
  fs.mkdirSync(to);
  await forEachPatiently(items, copy, signal);
  const folders = items.filter(({ kind }) => kind === "folder");
  await forEachPatiently(folders, date, signal);
}

/** Copies what is kept to `to`. False if that is no longer what the install made. */
export async function copyKept(kept: Kept, to: string, signal?: AbortSignal): Promise<boolean> {
  const files = join(kept.folder, "files");
  const items = JSON.parse(fs.readFileSync(join(kept.folder, "list.json"), "utf8")) as Item[];
  const start = await nextTick(join(to, ".."));
  let fault: unknown;
  await copyItems(items, (path) => `${files}/${path}`, to, signal).catch((it: unknown) => {
    if (!hasErrorCode(it, "ENOENT")) throw it;
    fault = it;
  });
  if (fault || !(await isUntouched(kept, rootsIn(kept, files), join(kept.folder, "seal.json"))))
    return false;
  writeSpan(to, { start, end: await nextTick(to) });
  return true;
}

export function rootsIn({ seal }: Kept, copy: string): string[] {
  return seal.roots.map((_, position) => join(copy, String(position)));
}

export function spanFile(copy: string): string {
  return join(copy, "span.json");
}

export function writeSpan(copy: string, span: WriteTime): void {
  fs.writeFileSync(spanFile(copy), JSON.stringify(span));
}

export function readSpan(copy: string): WriteTime | null {
  return parseStored(spanSchema, readTextIfPresent(spanFile(copy)));
}

/**
 * Whether nothing in a copy is dated after the install, or has changed since `madeAt` was written.
 * An edit through any hard link shows too. `find` looks several times faster than we can.
 */
export async function isUntouched(
  { folder }: Kept,
  roots: readonly string[],
  madeAt: string,
): Promise<boolean> {
  const dated = [...roots, "-newer", join(folder, "list.json")];
  const changed = ["-o", "-type", "f", "-links", "1", "-cnewer", madeAt];
  const found = await askSystemPatiently("find", ...dated, ...changed)
    // BusyBox has no `-cnewer`.
    .catch(() => askSystemPatiently("find", ...dated))
    .catch(() => null);
  return found === "";
}
