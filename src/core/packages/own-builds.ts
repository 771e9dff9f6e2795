import * as fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod/mini";
import { digest, parseStored } from "../shared";
import { exists, isInside } from "../system";
import { localRecordsIn } from "./local-packages";
import { textOf } from "./project";

// Uv's own build backend runs no code. What it makes of an editable package follows from a few
// files, so that package can be kept with the rest. Any other backend may read anything.

export const ownBuildSchema = z.object({
  /** Its folder and its `uv_cache.json`, from the top of the checkout. */
  source: z.string(),
  stamp: z.string(),
  /** The files that the build read, from its folder, and their digest. */
  inputs: z.array(z.string()),
  digest: z.string(),
});
export type OwnBuild = z.infer<typeof ownBuildSchema>;

const urlSchema = z.object({ url: z.string(), dir_info: z.object({ editable: z.literal(true) }) });
/** These add files by pattern, move the module, or change when uv builds again. */
const UNUSUAL =
  /\b(license-files|build-backend\s*[.\]]|build-backend\s*=\s*\{|cache-keys|reinstall)/;
const STAMP =
  /^\{"timestamp":\{[^}]*\},"commit":null,"tags":null,"env":\{\},"directories":\{"src":\{"secs[^}]*\}\}\}$/;

/** The environment's packages that came from this disk. Null unless all of them can be kept. */
export function findOwnBuilds(top: string, environment: string, since: number): OwnBuild[] | null {
  if (!isPlain(top)) return null;
  const builds: OwnBuild[] = [];
  for (const { info } of localRecordsIn(environment)) {
    const url = parseStored(urlSchema, textOf(join(info, "direct_url.json")))?.url;
    if (!url || !/^Generator: uv /m.test(textOf(join(info, "WHEEL")))) return null;
    const [source, stamp] = [fileURLToPath(url), join(info, "uv_cache.json")];
    const manifest = textOf(join(source, "pyproject.toml"));
    const readme = /^readme = "([^"\\]+)"$/m.exec(manifest)?.[1];
    const namesMore = /\b(readme|file)["']?\s*[=.\]]/.test(
      manifest.replace(/^readme = ".*"$/m, ""),
    );
    if (!isInside(top, source) || UNUSUAL.test(manifest) || namesMore) return null;
    if (!readme && /^readme\b/m.test(manifest)) return null;
    // A uv that writes its stamp in another way would not understand ours.
    if (!STAMP.test(textOf(stamp)) || textOf(stamp) !== stampOf(source)) return null;
    const module = `src/${basename(info).split("-")[0]}/__init__.py`;
    const inputs = [
      "pyproject.toml",
      "setup.py",
      "setup.cfg",
      "uv.toml",
      readme ?? [],
      module,
    ].flat();
    const present = inputs.map((it) => join(source, it)).filter(exists);
    if (!exists(join(source, module)) || present.some((it) => fs.statSync(it).ctimeMs >= since))
      return null;
    builds.push({
      source: relative(top, source),
      stamp: relative(top, stamp),
      inputs,
      digest: digestOf(source, inputs),
    });
  }
  return builds;
}

/**
 * Tells uv that the packages which came with a copy are this checkout's builds, where they are.
 * Returns false if one is left for uv to build again.
 */
export function adoptOwnBuilds(top: string, builds: readonly OwnBuild[]): boolean {
  const same = builds.filter(
    (it) => isPlain(top) && digestOf(join(top, it.source), it.inputs) === it.digest,
  );
  for (const build of same) {
    const [stamp, text] = [join(top, build.stamp), stampOf(join(top, build.source))];
    const record = join(dirname(stamp), "RECORD");
    const hash = Buffer.from(digest(text), "hex").toString("base64url");
    const row = `/uv_cache.json,sha256=${hash},${text.length}`;
    overwrite(stamp, text);
    overwrite(record, textOf(record).replace(/\/uv_cache\.json,.*/, row));
  }
  return same.length === builds.length;
}

/** A path that a URL holds as it is. */
function isPlain(top: string): boolean {
  return /^[\w./+@=,~-]+$/.test(top);
}

/** Of the module, the build only needs that it is there. */
function digestOf(source: string, inputs: readonly string[]): string {
  const describe = (name: string): unknown =>
    exists(join(source, name)) && (name.endsWith("/__init__.py") || textOf(join(source, name)));
  return digest(JSON.stringify(inputs.map(describe)));
}

/** Uv builds again when the manifest has changed or `src` is another folder. */
function stampOf(source: string): string {
  const statOf = (name: string): fs.BigIntStats | undefined =>
    fs.statSync(join(source, name), { bigint: true, throwIfNoEntry: false });
  const time = (ns = 0n): string =>
    `{"secs_since_epoch":${ns / 1_000_000_000n},"nanos_since_epoch":${ns % 1_000_000_000n}}`;
  const [changed, made] = [statOf("pyproject.toml")?.ctimeNs, statOf("src")?.birthtimeNs];
  return `{"timestamp":${time(changed)},"commit":null,"tags":null,"env":{},"directories":{"src":${time(made)}}}`;
}

/** Truncating to nothing first would make ext4 flush the file. */
function overwrite(file: string, text: string): void {
  fs.writeFileSync(file, text, { flag: "r+" });
  fs.truncateSync(file, Buffer.byteLength(text));
}
