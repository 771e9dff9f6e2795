import { lstatSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { digest } from "../shared";
import { exists, isInside } from "../system";
import { ABSENT, COMMAND, renaming, stateOf, UNKNOWN } from "./changes";
import type { Job } from "./conditions";
import { forEachPatiently, type Item } from "./copy";
import type { Finished } from "./keep";
import { recordsIn } from "./local-packages";
import { compareWithArchives } from "./npm-result";
import { requireDownloads } from "./pnpm-result";
import { textOf } from "./project";
import { compareWithReference } from "./reference";
import { Unfit } from "./unfit";
import { readScriptWrites } from "./watch-scripts";

const MANAGERS_FILE =
  /\/node_modules\/\.(package-(lock|map)\.json|modules\.yaml|pnpm\/(lock\.yaml|[^/]+\/\.pnpm-shared-files)|pnpm-[^/]+|yarn-integrity)$/;
const NAME = "(?:@[^/]+/)?[^./@][^/]*";
/** The innermost package. A `node_modules` deeper in one, as among its fixtures, holds none. */
const IN_PACKAGE = new RegExp(
  `^.*?/node_modules/(?:\\.pnpm/[^/]+/node_modules/)?(?:${NAME}/node_modules/)*(${NAME})(?=/)`,
);

/**
 * A worktree is open while its install runs, so the time of the install explains no file. Throws if
 * one was edited. Returns the files, with their states, of which only a second install can tell.
 */
export async function findUnproven(
  job: Job,
  finished: Finished,
  draft: string,
  signal?: AbortSignal,
): Promise<[string, string][]> {
  const files = finished.items
    .filter(({ kind }) => kind !== "folder")
    .map((item) => ({ ...item, path: finished.sourceOf(item.path) }));
  if (job.install.tool === "uv") {
    await checkPython(
      files.filter(({ kind }) => kind !== "link"),
      finished,
      signal,
    );
    return [];
  }
  const unproven: [string, string][] = [];
  const anywhere = renaming(job.top, "");
  await forEachPatiently(
    (await checkNode(job, files, finished, draft, signal)).sort(),
    (path) => unproven.push([relative(job.top, path), stateOf(path, anywhere)]),
    signal,
  );
  return unproven;
}

async function checkNode(
  job: Job,
  files: Item[],
  { scripts, span }: Finished,
  draft: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const { top, install } = job;
  const unbuilt = scripts.failures.map(({ cwd }) => cwd);
  if (install.tool === "pnpm") requireDownloads(job, files, unbuilt);
  const compared = await (install.tool === "npm"
    ? compareWithArchives(job, files, unbuilt, signal)
    : compareWithReference(job, files, join(draft, "reference"), signal));
  const changes = compared ?? new Map(files.map(({ path }) => [path, UNKNOWN]));
  const items = new Map(files.map((item) => [item.path, item]));

  // A file is a script's work if the writes that were seen lead from its first state to its last.
  const written = new Map(changes);
  for (const { file, before, after } of readScriptWrites(draft))
    if (written.get(file) === before) written.set(file, after);

  const isUnproven = ([path, first]: [string, string]): boolean => {
    const item = items.get(path);
    if (MANAGERS_FILE.test(path)) return false;
    if (first === UNKNOWN) return true;
    if (written.get(path) === (item ? stateOf(path) : ABSENT)) return false;
    const [inTop = "", name = ""] = IN_PACKAGE.exec(path.slice(top.length)) ?? [];
    // Node-gyp writes makefiles into this package, and scripts keep caches beside the packages.
    const isCommon = inTop ? name === "node-addon-api" : path.includes("/node_modules/.");
    if (scripts.patched.includes(name) || COMMAND.test(path)) return true;
    if (scripts.reused.some(({ cwd }) => isCommon || isInside(cwd, path))) return true;
    // What only a failed package needed goes with it.
    if (!item && unbuilt.length > 0) return true;
    // Pnpm's store remembers what a script once built.
    if (install.tool === "pnpm" && inTop && hasBuild(top + inTop))
      return !(item?.kind === "shared" && item.mtimeMs < span.start);
    throw new Unfit(path);
  };
  const unproven: string[] = [];
  await forEachPatiently(changes, (it) => isUnproven(it) && unproven.push(it[0]), signal);
  return unproven;
}

function hasBuild(folder: string): boolean {
  const manifest = textOf(join(folder, "package.json"));
  return /"(pre|post)?install"\s*:/.test(manifest) || exists(join(folder, "binding.gyp"));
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
  const check = ({ kind, path, mtimeMs }: Item): void => {
    const known = hashes.get(path);
    if (!known) {
      const isOwn = /\/(\.lock|_virtualenv\.(py|pth)|__pycache__\/[^/]+\.pyc)$/.test(path);
      if (!isOwn && mtimeMs > createdAt) throw new Unfit(path);
    } else if (
      (kind === "file" || mtimeMs >= span.start) &&
      known.every((it) => it.startsWith("sha256="))
    ) {
      const hash = Buffer.from(digest(readFileSync(path)), "hex").toString("base64url");
      if (!known.includes(`sha256=${hash}`)) throw new Unfit(path);
    }
  };
  await forEachPatiently(files, check, signal);
}
