import { accessSync, constants, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { linesOf } from "../shared";
import { readTextIfPresent } from "../system";
import type { Job } from "./conditions";

// npm and pnpm run every lifecycle script through the shell that `script-shell` names. This
// program stands in for it during a real install, runs each script as `sh` would, and notes it.
// Yarn 1 ignores that setting in an install, so it loads the program, which puts itself in place.
// A dependency's Node processes also load it, to note whether they look at the project's files,
// and what they make of each file that they write.
const WATCHER = String.raw`#!/usr/bin/env node
const fs = require("fs"), path = require("path");
const { top, modules } = JSON.parse(fs.readFileSync(path.join(__dirname, "watched.json"), "utf8"));
const log = fs.openSync(path.join(__dirname, "scripts.jsonl"), "a");
const note = (entry) => fs.writeSync(log, JSON.stringify(entry) + "\n");
const isInTop = (file) => (file + "/").startsWith(top + "/");
const isProjects = (file) => isInTop(file) && !/\/node_modules(\/|$)/.test(file.slice(top.length));

if (require.main === module) {
  const clock = () => (fs.writeSync(log, "\n"), fs.fstatSync(log).mtimeMs);
  const nextTick = () => {
    const first = clock();
    for (let tries = 0; clock() === first && tries < 2100; tries++)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    return clock();
  };
  const env = { ...process.env }, cwd = process.cwd(), id = String(process.pid);
  delete env.npm_config_script_shell;
  delete env.pnpm_config_script_shell;
  const told = Object.fromEntries(Object.entries(env).filter(([name, value]) =>
    /^(npm_|PNPM_SCRIPT|(INIT_CWD|NODE|NODE_ENV|NODE_PATH|PATH)$)/.test(name) &&
    !/^npm_config_.*(auth|token|pass|key|secret|cert|otp|argv)/i.test(name) && !/:\/\/[^/]*@/.test(value)));
  const own = isProjects(cwd);
  if (!own) {
    env.WTASK_SCRIPT = id;
    env.NODE_OPTIONS = "--require " + JSON.stringify(__filename) + " " + (env.NODE_OPTIONS || "");
  }
  const early = !fs.existsSync(modules) || fs.readdirSync(modules).length === 0;
  const start = nextTick();
  const { status } = require("child_process").spawnSync("sh", process.argv.slice(2), { env, stdio: "inherit" });
  const command = process.argv[process.argv.length - 1];
  const run = { cwd, command, env: told, own, early, start, end: nextTick(), status };
  if (isInTop(cwd)) note({ id, run });
  process.exit(status === null ? 1 : status);
} else if (!process.env.WTASK_SCRIPT) {
  const processes = require("child_process"), { spawn } = processes;
  processes.spawn = (program, args, options) => {
    if (!options || options.shell !== true || !options.env || !options.env.npm_lifecycle_event)
      return spawn(program, args, options);
    const env = { ...options.env };
    env.NODE_OPTIONS = (env.NODE_OPTIONS || "").replace("--require " + JSON.stringify(__filename), "").trim();
    if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
    return spawn(program, args, { ...options, env, shell: __filename });
  };
} else {
  const id = process.env.WTASK_SCRIPT || "";
  let reads = false;
  const look = (file, name) => {
    if (file instanceof URL) file = decodeURIComponent(file.pathname);
    if (reads || typeof file !== "string" || !isProjects((file = path.resolve(file)))) return;
    const isOnTheWay = (modules + "/").startsWith(file + "/") && /stat|access|exists/.test(name);
    if (isOnTheWay || /\/(package\.json|\.npmrc)$/.test(file)) return;
    reads = true;
    note({ id, reads });
  };
  const watch = (owner, names, see) => {
    for (const name of Object.keys(owner).filter((it) => names.test(it)))
      owner[name] = new Proxy(owner[name], {
        apply: (call, self, args) => (see(args, name), Reflect.apply(call, self, args)),
      });
  };
  for (const owner of [fs, fs.promises]) {
    watch(owner, /^(open|opendir|(read|write|append)File|readdir|l?stat|access|exists|mkdir|rm|unlink|chmod)(Sync)?$/,
      ([file], name) => look(file, name));
    watch(owner, /^(copyFile|cp|rename|link|symlink)(Sync)?$/, ([from, to], name) => [from, to].forEach((it) => look(it, name)));
  }
  const { lstatSync, readFileSync, readlinkSync } = fs;
  const stateOf = (file) => {
    try {
      const stat = lstatSync(file);
      if (stat.isSymbolicLink()) return "-> " + readlinkSync(file);
      return stat.isFile() ? require("crypto").createHash("sha256").update(readFileSync(file)).digest("hex") : "folder";
    } catch {
      return "";
    }
  };
  let isWriting = false, allowed = 500;
  for (const name of ["writeFile", "appendFile", "unlink", "rm", "copyFile", "rename", "link", "symlink"])
    fs[name + "Sync"] = new Proxy(fs[name + "Sync"], {
      apply(call, self, args) {
        if (isWriting || allowed-- <= 0) return Reflect.apply(call, self, args);
        const files = args.slice(/^(copyFile|link|symlink)$/.test(name) ? 1 : 0, /^(copyFile|rename|link|symlink)$/.test(name) ? 2 : 1)
          .filter((it) => typeof it === "string").map((it) => path.resolve(it)).filter((it) => isInTop(it) && !isProjects(it));
        isWriting = true;
        const before = files.map(stateOf);
        try {
          return Reflect.apply(call, self, args);
        } finally {
          files.forEach((file, index) => note({ id, wrote: { file, before: before[index], after: stateOf(file) } }));
          isWriting = false;
        }
      },
    });
  watch(process, /^chdir$/, ([folder], name) => look(folder, name));
  watch(require("child_process"), /^(spawn(Sync)?|exec(File)?Sync|fork)$/, (args, name) =>
    args.forEach((it) => it && look(it.cwd, name)));
  require("module").syncBuiltinESMExports();
  process.on("exit", () => note({ id, loaded: [process.argv[1] || "", ...Object.keys(require.cache)] }));
}
`;

const runSchema = z.object({
  cwd: z.string(),
  command: z.string(),
  /** What the package manager told it, without credentials. */
  env: z.record(z.string(), z.string()),
  /** It is the project's, not a dependency's. */
  own: z.boolean(),
  early: z.boolean(),
  start: z.number(),
  end: z.number(),
  status: z.nullable(z.number()),
});

const writeSchema = z.object({ file: z.string(), before: z.string(), after: z.string() });
export type ScriptWrite = z.infer<typeof writeSchema>;

const noteSchema = z.object({
  id: z.string(),
  run: z.optional(runSchema),
  reads: z.optional(z.boolean()),
  wrote: z.optional(writeSchema),
  loaded: z.optional(z.array(z.string())),
});

export type ScriptRun = z.infer<typeof runSchema> & {
  /** It was seen to look at the project's files. */
  reads: boolean;
  loaded: string[];
};

/** Returns the variables under which an install's scripts are noted in `draft`. */
export function watchScripts(
  draft: string,
  { top, install, environment }: Job,
  modules: string,
): Record<string, string> {
  const shell = join(draft, "shell.cjs");
  writeFileSync(join(draft, "watched.json"), JSON.stringify({ top, modules }));
  writeFileSync(shell, WATCHER, { mode: 0o700 });
  // Fails where the disk allows no programs, before an install could.
  accessSync(shell, constants.X_OK);
  if (install.tool === "yarn")
    return { NODE_OPTIONS: `--require ${JSON.stringify(shell)} ${environment.NODE_OPTIONS ?? ""}` };
  return { npm_config_script_shell: shell, pnpm_config_script_shell: shell };
}

/** Throws if a note is torn. */
function readNotes(draft: string): z.infer<typeof noteSchema>[] {
  return linesOf(readTextIfPresent(join(draft, "scripts.jsonl")) ?? "")
    .filter(Boolean)
    .map((line) => noteSchema.parse(JSON.parse(line)));
}

/** The writes that dependencies' scripts were seen to make, in order. */
export function readScriptWrites(draft: string): ScriptWrite[] {
  return readNotes(draft).flatMap(({ wrote }) => wrote ?? []);
}

/** In the order in which they began. */
export function readScriptRuns(draft: string): ScriptRun[] {
  const notes = readNotes(draft);
  return notes
    .flatMap(({ id, run }) => {
      const related = notes.filter((it) => it.id === id);
      const loaded = related.flatMap((it) => it.loaded ?? []);
      return run ? { ...run, loaded, reads: related.some((it) => it.reads) } : [];
    })
    .sort((a, b) => a.start - b.start);
}
