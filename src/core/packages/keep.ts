import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { basename, join, relative } from "node:path";
import { now } from "../shared";
import { exists, nextTick } from "../system";
import type { Job } from "./conditions";
import { copyItems, forEachPatiently, type Item, type WriteTime } from "./copy";
import { pathPattern } from "./rewrite";
import type { SortedScripts } from "./scripts";
import { markUsed, type Seal } from "./shelf";
import type { Installed } from "./survey";
import { Unfit } from "./unfit";

/** An install that has just ended. */
export interface Finished extends Installed {
  roots: string[];
  scripts: SortedScripts;
  span: WriteTime;
}

const FAILURE_SECONDS = 24 * 60 * 60;

/** Copies an install's result into `draft`, and renames it to `folder` once it is proven whole. */
export async function keepInstall(
  { top, install, project }: Job,
  { items, sourceOf, roots, scripts, span, outside, bytes, partial, builds }: Finished,
  { draft, folder }: { draft: string; folder: string },
  signal?: AbortSignal,
): Promise<void> {
  const made = join(draft, "kept");
  const files = join(made, "files");
  fs.mkdirSync(made);
  await copyItems(items, sourceOf, files, signal);

  const naming: string[] = [];
  const [needle, asUrl, pattern] = [Buffer.from(top), encodeURI(top), pathPattern(top)];
  const check = ({ kind, path, mtimeMs }: Item): void => {
    // The user may be at work in the checkout already. Looking after the copy leaves no gap.
    const stat = fs.lstatSync(sourceOf(path));
    const changedAt = kind === "shared" ? stat.mtimeMs : Math.max(stat.mtimeMs, stat.ctimeMs);
    if (changedAt >= span.end) throw new Unfit(sourceOf(path));
    // What was in the store before cannot name this checkout.
    if (kind !== "file" && (kind !== "shared" || mtimeMs < span.start)) return;
    const content = fs.readFileSync(`${files}/${path}`);
    if (asUrl !== top && content.includes(asUrl)) throw new Unfit(sourceOf(path));
    if (!content.includes(needle)) return;
    if (kind === "shared" || content.includes(0) || !isUtf8(content))
      throw new Unfit(sourceOf(path));
    if (content.toString().search(pattern) >= 0) naming.push(path);
  };
  await forEachPatiently(items, check, signal);

  const namesRewritten = ({ path }: Item): boolean => {
    const text = fs.readFileSync(`${files}/${path}`, "utf8");
    return naming.some((it) => text.includes(`/${basename(it)},`));
  };
  const records = items.filter(({ path }) => path.endsWith(".dist-info/RECORD"));
  const rewritten = records.filter(namesRewritten);
  const shared = rewritten.find(({ kind }) => kind === "shared");
  if (shared) throw new Unfit(sourceOf(shared.path));

  const seal: Seal = {
    version: 1,
    line: install.line,
    top,
    roots: roots.map((root) => relative(top, root)),
    naming,
    records: rewritten.map(({ path }) => path),
    scripts: scripts.scripts,
    variables: scripts.variables,
    programs: project.programs
      .filter((it) => exists(it) && (fs.lstatSync(it).mode & 0o100) !== 0)
      .map((it) => relative(top, it)),
    partial,
    builds,
    ...(scripts.failures.length > 0 && { expiresAt: now() + FAILURE_SECONDS }),
    outside,
    files: items.length,
    bytes,
  };
  // Its date is the end of the install, which no file in any copy may pass.
  const [list, end] = [join(made, "list.json"), (span.end - 0.5) / 1000];
  fs.writeFileSync(list, JSON.stringify(items));
  fs.utimesSync(list, end, end);
  await nextTick(draft);
  fs.writeFileSync(join(made, "seal.json"), JSON.stringify(seal));
  markUsed(made);
  fs.renameSync(made, folder);
}
