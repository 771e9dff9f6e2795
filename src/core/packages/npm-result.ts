import { readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { digest, parseStored } from "../shared";
import { canonical, exists, findProgram, isInside, readIfPresent, runProcess } from "../system";
import { ABSENT, COMMAND, UNKNOWN, type Changes } from "./changes";
import type { Job } from "./conditions";
import { forEachPatiently, type Item } from "./copy";
import { textOf } from "./project";
import { filesOfArchive } from "./tar";
import { Unfit } from "./unfit";

const oneOrMore = z.optional(z.union([z.string(), z.array(z.string())]));
const entrySchema = z.object({
  integrity: z.optional(z.string()),
  inBundle: z.optional(z.boolean()),
  link: z.optional(z.boolean()),
  resolved: z.optional(z.string()),
  bin: z.optional(z.record(z.string(), z.string())),
  optionalDependencies: z.optional(z.record(z.string(), z.string())),
  os: oneOrMore,
  cpu: oneOrMore,
  libc: oneOrMore,
});
const lockSchema = z.object({ packages: z.record(z.string(), entrySchema) });
type Entries = z.infer<typeof lockSchema>["packages"];

/** Compares an install with the archives in npm's cache. Throws if it had to leave a binary out. */
export async function compareWithArchives(
  job: Job,
  files: readonly Item[],
  unbuilt: readonly string[],
  signal?: AbortSignal,
): Promise<Changes> {
  const root = join(job.top, job.install.folder);
  const entriesOf = (file: string): Entries =>
    parseStored(lockSchema, textOf(join(root, file)))?.packages ?? {};
  const installed = entriesOf("node_modules/.package-lock.json");
  const { cache, omit } = await askNpm(job, signal);
  if (!`${omit} ${job.install.line}`.includes("optional"))
    requireBinaries(
      { ...entriesOf("package-lock.json"), ...entriesOf("npm-shrinkwrap.json") },
      { ...Object.fromEntries(unbuilt.map((it) => [relative(root, it), {}])), ...installed },
    );

  const changes: Changes = new Map();
  const unseen = new Map(files.map((item) => [item.path, item]));
  const intact = new Set<string>();
  const programs = new Set<string>();
  const unproven: string[] = [];
  const commands = new Set(files.map(({ path }) => path).filter((it) => COMMAND.test(it)));
  const compare = ([path, { integrity = "", inBundle, link, resolved = "", bin = {} }]: [
    string,
    Entries[string],
  ]): void => {
    const folder = join(root, path);
    if (link && endOf(unseen.get(folder)) === join(root, resolved)) unseen.delete(folder);
    else if (link) changes.set(folder, UNKNOWN);
    for (const program of Object.values(bin)) programs.add(join(folder, program));
    if (link || !path.includes("node_modules/")) return;
    for (const [name, program] of commands.size > 0 ? Object.entries(bin) : []) {
      const command = `${folder.replace(/(@[^/]+\/)?[^/]+$/, "")}.bin/${basename(name)}`;
      if (!commands.has(command) && exists(join(folder, program))) changes.set(command, UNKNOWN);
    }
    const archive = integrity
      .split(" ")
      .map((it) => placeIn(cache, it))
      .find(exists);
    // A bundled package came in the archive of one above it.
    if (!archive && !(inBundle && intact.has(join(folder, "package.json")))) unproven.push(folder);
    if (!archive) return;
    for (const [name, packed] of filesOfArchive(readFileSync(archive))) {
      // Npm renames this file, unless the other is there too.
      const isRenamed = basename(name) === ".gitignore";
      for (const it of isRenamed ? [name, name.replace(/git(ignore)$/, "npm$1")] : [name]) {
        const file = join(folder, it);
        const content = unseen.has(file) && readIfPresent(file);
        if (content && isSame(content, packed)) intact.add(file);
        else if (content || (!isRenamed && !name.includes("node_modules/")))
          changes.set(file, digest(packed));
      }
    }
  };
  await forEachPatiently(Object.entries(installed), compare, signal);
  for (const folder of unproven) changes.set(join(folder, "package.json"), UNKNOWN);
  for (const [path, item] of unseen) {
    const isCommand = commands.has(path) && programs.has(endOf(item));
    if (intact.has(path)) changes.delete(path);
    else if (unproven.some((it) => isInside(it, path))) changes.set(path, UNKNOWN);
    else if (!changes.has(path) && !isCommand) changes.set(path, ABSENT);
  }
  return changes;
}

/** Where a link leads, also if through a link to one of the workspace's packages. */
function endOf(item: Item | undefined): string {
  return item?.target ? canonical(resolve(dirname(item.path), item.target)) : "";
}

/** Npm takes the carriage return out of a command's first line. */
function isSame(content: Buffer, packed: Buffer): boolean {
  if (content.length !== packed.length - 1) return content.equals(packed);
  return content.toString() === packed.toString().replace(/^(#![^\n]+)\r\n/, "$1\n");
}

function placeIn(cache: string, integrity: string): string {
  const [algorithm = "", hash = ""] = integrity.split("-");
  const hex = Buffer.from(hash, "base64").toString("hex") || "none";
  return join(
    cache,
    "_cacache/content-v2",
    algorithm,
    hex.slice(0, 2),
    hex.slice(2, 4),
    hex.slice(4),
  );
}

async function askNpm(
  { top, install, environment }: Job,
  signal?: AbortSignal,
): Promise<{ cache: string; omit: string }> {
  let output = "";
  const npm = findProgram("npm", { path: environment.PATH }) ?? "npm";
  await runProcess({
    command: [npm, "config", "get", "cache", "omit"],
    cwd: join(top, install.folder),
    env: { ...environment, npm_config_update_notifier: "false" },
    signal,
    onOutput: (text) => (output += text),
  });
  const [cache, omit = ""] = [/^cache=(.+)$/m, /^omit=(.*)$/m].map((it) => it.exec(output)?.[1]);
  if (!cache) throw new Unfit(install.line);
  return { cache, omit };
}

/** If the download of a package's binary for this platform fails, npm goes on without a word. */
function requireBinaries(locked: Entries, installed: Entries): void {
  const names = (value: string | string[] | undefined, ours: string): boolean =>
    value === undefined || [value].flat().includes(ours);
  const libc = textOf("/etc/os-release").includes("ID=alpine") ? "musl" : "glibc";
  for (const [parent, { optionalDependencies = {} }] of Object.entries({
    "": locked[""] ?? {},
    ...installed,
  })) {
    for (const name of Object.keys(optionalDependencies)) {
      const path = [`${parent}/`, ""]
        .map((it) => `${it}node_modules/${name}`)
        .find((it) => locked[it]);
      const entry = path && !installed[path] && locked[path];
      if (!entry || !entry.os || (!entry.libc && name.includes("musl") && libc !== "musl"))
        continue;
      if (
        names(entry.os, process.platform) &&
        names(entry.cpu, process.arch) &&
        names(entry.libc, libc)
      )
        throw new Unfit(path);
    }
  }
}
