import { lstatSync, readFileSync } from "node:fs";
import { digest } from "../shared";
import { exists, isInside } from "../system";
import type { Job } from "./conditions";
import { forEachPatiently, type Item, type WriteTime } from "./copy";
import type { Finished } from "./keep";
import { recordsIn } from "./local-packages";
import { compareWithArchives } from "./npm-result";
import { Unfit } from "./unfit";

const MANAGERS_FILE =
  /\/node_modules\/(\.bin\/[^/]+|\.(package-(lock|map)\.json|modules\.yaml|pnpm\/lock\.yaml|pnpm-[^/]+|yarn-integrity))$/;
const NAME = "(?:@[^/]+/)?[^./@][^/]*";
/** The innermost package. A `node_modules` deeper in one, as among its fixtures, holds none. */
const IN_PACKAGE = new RegExp(
  `^.*?/node_modules/(?:\\.pnpm/[^/]+/node_modules/)?(?:${NAME}/node_modules/)*(${NAME})(?=/)`,
);
const LONGEST_PAUSE_MS = 1000;

/**
 * A worktree is open while its install runs, so the time of the install explains no file.
 * Throws unless the package manager or a script accounts for each.
 */
export async function requireUnedited(
  job: Job,
  finished: Finished,
  signal?: AbortSignal,
): Promise<void> {
  const files = finished.items
    .filter(({ kind }) => kind === "file" || kind === "shared")
    .map((item) => ({ ...item, path: finished.sourceOf(item.path) }));
  if (job.install.tool === "uv") await checkPython(files, finished, signal);
  else await checkNode(job, files, finished, signal);
}

async function checkNode(
  job: Job,
  files: Item[],
  { scripts }: Finished,
  signal?: AbortSignal,
): Promise<void> {
  const { top, install } = job;
  const npm = install.tool === "npm" ? await compareWithArchives(job, signal) : null;
  const packageOf = (path: string): { folder: string; name: string } => {
    const [folder = "", name = ""] = IN_PACKAGE.exec(path.slice(top.length)) ?? [];
    return { folder: folder && top + folder, name };
  };
  const isScripts = (path: string, wasAt: (span: WriteTime) => boolean): boolean => {
    const { folder, name } = packageOf(path);
    if (scripts.patched.includes(name)) return scripts.repeated.some(wasAt);
    // Node-gyp writes makefiles into this package, and scripts keep caches beside the packages.
    const isCommon = folder ? name === "node-addon-api" : path.includes("/node_modules/.");
    return scripts.reused.some((run) => wasAt(run) && (isCommon || isInside(run.cwd, path)));
  };
  const deleted = npm?.missing.find((path) => !isScripts(path, () => true));
  if (deleted) throw new Unfit(deleted);

  const unpackedUntil = new Map<string, number>();
  const check = ({ kind, path, mtimeMs }: Item): void => {
    if (npm?.intact.has(path) || MANAGERS_FILE.test(path)) return;
    // A script may link or unpack a file with an old date, as esbuild's does.
    const wasAt = ({ start, end }: WriteTime): boolean =>
      [mtimeMs, lstatSync(path).ctimeMs].some((time) => start <= time && time < end);
    if (isScripts(path, wasAt)) return;
    const { folder } = packageOf(path);
    if (!folder || (npm && !npm.unproven.has(folder))) throw new Unfit(path);
    // Pnpm applies a patch some time after unpacking.
    if (folder.includes("patch_hash=")) return;
    // What Yarn copies and pnpm links has the date that it had in the store. The rest comes in one go.
    const keepsDate = install.tool === "yarn" || kind === "shared";
    const until = unpackedUntil.get(folder) ?? madeAt(folder);
    if (mtimeMs > until + (keepsDate ? 0 : LONGEST_PAUSE_MS)) throw new Unfit(path);
    unpackedUntil.set(folder, Math.max(until, mtimeMs));
  };
  await forEachPatiently(
    files.toSorted((a, b) => a.mtimeMs - b.mtimeMs),
    check,
    signal,
  );
}

/** Some disks keep no time of birth. */
function madeAt(folder: string): number {
  const { birthtimeMs, mtimeMs } = lstatSync(folder);
  return birthtimeMs || mtimeMs;
}

async function checkPython(
  files: Item[],
  { roots: [environment = ""], span }: Finished,
  signal?: AbortSignal,
): Promise<void> {
  // Uv writes this after the rest of an empty environment.
  const createdAt = lstatSync(`${environment}/pyvenv.cfg`).mtimeMs;
  // Several packages may bring the same file.
  const hashes = new Map<string, string[]>();
  for (const [path, hash] of recordsIn(environment).flatMap((it) => it.files)) {
    if (hash && !exists(path)) throw new Unfit(path);
    hashes.set(path, [...(hashes.get(path) ?? []), hash.replace(/=+$/, "")]);
  }
  const check = ({ path, mtimeMs }: Item): void => {
    const known = hashes.get(path);
    if (!known) {
      const isOwn = /\/(\.lock|_virtualenv\.(py|pth)|__pycache__\/[^/]+\.pyc)$/.test(path);
      if (!isOwn && mtimeMs > createdAt) throw new Unfit(path);
    } else if (mtimeMs >= span.start && known.every((it) => it.startsWith("sha256="))) {
      const hash = Buffer.from(digest(readFileSync(path)), "hex").toString("base64url");
      if (!known.includes(`sha256=${hash}`)) throw new Unfit(path);
    }
  };
  await forEachPatiently(files, check, signal);
}
