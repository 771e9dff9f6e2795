import * as fs from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { isInside } from "../system";
import { identityOf, type Job } from "./conditions";
import { forEachPatiently, type Item, type WriteTime } from "./copy";
import { filesOfLocalPackages } from "./local-packages";
import { findOwnBuilds } from "./own-builds";
import type { SortedScripts } from "./scripts";
import type { Seal } from "./shelf";
import { Unfit } from "./unfit";

export interface Installed extends Pick<Seal, "outside" | "bytes" | "partial" | "builds"> {
  items: Item[];
  sourceOf: (path: string) => string;
}

const BLOCK_BYTES = 4096;
const IN_PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^./@][^/]*)/;

/** Lists what the install made in `roots`, without what the scripts made that will run again. */
export async function surveyInstall(
  { top, install }: Job,
  roots: readonly string[],
  { scripts, span }: { scripts: SortedScripts; span: WriteTime },
  signal?: AbortSignal,
): Promise<Installed> {
  const sourceOf = (path: string): string =>
    path.replace(/^\d+/, (position) => roots[Number(position)] ?? "");
  const local = install.tool === "uv" ? filesOfLocalPackages(roots[0] ?? "") : new Set<string>();
  const builds = local.size > 0 ? findOwnBuilds(top, roots[0] ?? "", span.start) : [];
  const found: Installed = {
    items: [],
    sourceOf,
    outside: {},
    bytes: 0,
    partial: !builds,
    builds: builds ?? [],
  };
  const linked = new Map<number, { links: number; size: number; items: Item[] }>();
  const leftOut = new Set<string>();
  const queue = roots.map((_, position) => String(position));

  const visit = (path: string): void => {
    const source = sourceOf(path);
    if (found.partial && local.has(source)) return;
    const stat = fs.lstatSync(source);
    if (stat.isDirectory())
      for (const name of fs.readdirSync(source)) queue.push(`${path}/${name}`);
    if (isScriptsWork(source.slice(top.length), stat, scripts)) return void leftOut.add(path);
    if (leftOut.has(dirname(path))) throw new Unfit(source);
    const kind = stat.isDirectory() ? "folder" : stat.isSymbolicLink() ? "link" : "file";
    const item: Item = { kind, path, mode: stat.mode & 0o7777, mtimeMs: stat.mtimeMs };
    const size = kind === "link" ? 0 : Math.ceil(stat.size / BLOCK_BYTES) * BLOCK_BYTES;
    found.items.push(item);
    found.bytes += size;
    if (kind === "link") {
      item.target = fs.readlinkSync(source);
      const target = resolve(dirname(source), item.target);
      // Only such links mean the same from another checkout.
      if (isAbsolute(item.target) === isInside(top, target)) throw new Unfit(source);
      if (isAbsolute(item.target)) found.outside[target] = identityOf(target);
    } else if (kind === "file" && !stat.isFile()) throw new Unfit(source);
    else if (kind === "file" && stat.nlink > 1 && !local.has(source)) {
      const file = linked.get(stat.ino) ?? { links: stat.nlink, size, items: [] };
      linked.set(stat.ino, file).get(stat.ino)?.items.push(item);
    }
  };
  await forEachPatiently(queue, visit, signal);

  const hasStore = install.tool === "pnpm" || install.tool === "uv";
  for (const { links, size, items } of hasStore ? linked.values() : []) {
    // Links among the packages alone, as esbuild makes, lead to no store.
    if (links === items.length) continue;
    for (const item of items) item.kind = "shared";
    found.bytes -= size * items.length;
  }
  return found;
}

/** True for what a repeated script added beside the packages. Its change to a package is unfit. */
function isScriptsWork(path: string, stat: fs.Stats, scripts: SortedScripts): boolean {
  const isIn = (time: number, { start, end }: WriteTime): boolean => start <= time && time < end;
  const times = stat.isFile() && stat.nlink > 1 ? [stat.mtimeMs] : [stat.mtimeMs, stat.ctimeMs];
  const during = scripts.repeated.find((span) => times.some((time) => isIn(time, span)));
  if (!during) return false;
  const name = IN_PACKAGE.exec(path)?.[1];
  if (name !== undefined && scripts.patched.includes(name)) return false;
  const isNew = scripts.repeated.some((span) => isIn(stat.birthtimeMs, span));
  if (name === undefined && stat.isDirectory() && !isNew) return false;
  const isAlone = !scripts.reused.some(
    ({ start, end }) => start < during.end && during.start < end,
  );
  if (name === undefined && isNew && isAlone) return true;
  throw new Unfit(path);
}
