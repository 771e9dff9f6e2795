// Loaded into the real command with `node --require`. It numbers every write and every git call
// that can write, and strikes at one of them, so the shipped code needs no fault points.
import childProcess from "node:child_process";
import fs from "node:fs";
import { dirname } from "node:path";
import { Script } from "node:vm";

export type Fault = "kill" | "full disk" | "read-only folder" | "user's git";

export interface FaultPlan {
  /** Without one, the steps are only listed. */
  fault?: Fault;
  step?: number;
  /** Receives one line for each step. */
  log: string;
  /** Is made once the fault has had its effect. */
  struck: string;
  /** Folders outside this one are never made read-only. */
  sandbox: string;
}

const plan: FaultPlan = JSON.parse(process.env.WTASK_TEST_FAULT);
const real = { ...fs };
const log = real.openSync(plan.log, "w");
const markStruck = () => real.closeSync(real.openSync(plan.struck, "w"));
let steps = 0;
let diskIsFull = false;
const visited = new Set<string>();
let nested = false;

// Only a command's first run saves its compiled code, which would give it steps that no other has.
Script.prototype.createCachedData = () => {
  throw new Error("Compiled code is not saved here.");
};

/** Each call that writes, with the position of the path that it changes. */
const NEEDS_SPACE = { writeFile: 0, appendFile: 0, open: 0, mkdir: 0, mkdtemp: 0 };
const COPIES = { copyFile: 1, cp: 1, symlink: 1, link: 1 };
const NEEDS_NO_SPACE = { rename: 1, rm: 0, rmdir: 0, unlink: 0, chmod: 0, utimes: 0 };
const ONLY_READS =
  /^(version|rev-parse|rev-list|for-each-ref|status|log|remote|ls-files|ls-tree|cat-file|diff.*|merge-base|patch-id|check-.*|worktree list|config .*--(get|list).*|branch --show-current)( |$)/;

function step(description: string, path?: string, tear?: () => void) {
  const place = path?.startsWith(plan.sandbox) ? path.replace(plan.sandbox, "") : "(elsewhere)";
  real.writeSync(log, `${description} ${place}\n`);
  if (plan.fault === "user's git") useGit(`${description} ${path}`);
  if (++steps !== plan.step) return;
  if (plan.fault === "kill") {
    markStruck();
    tear?.();
    process.kill(-process.pid, "SIGKILL");
  }
  if (plan.fault === "full disk") diskIsFull = true;
  if (plan.fault === "read-only folder" && path?.startsWith(plan.sandbox)) {
    let folder = dirname(path);
    while (!real.existsSync(folder)) folder = dirname(folder);
    real.chmodSync(folder, 0o500);
    markStruck();
  }
}

/** These read every worktree's record, and the last deletes one whose folder is away. */
function useGit(place: string) {
  // Whoever is overtaken at every single attempt has to give up.
  if (visited.has(place)) return;
  visited.add(place);
  markStruck();
  const script = "git log --all && git worktree list && git branch && git worktree prune";
  const { status, stderr } = childProcess.spawnSync("sh", ["-c", script]);
  if (status === 0) return;
  real.writeSync(2, stderr);
  process.exit(1);
}

const begunFiles = new Set<string>();

/** A pipe splits a file's content differently each time, so all its pieces are one step. */
function continuesFile(descriptor: unknown) {
  if (typeof descriptor !== "number") return false;
  const { ino, birthtimeNs } = real.fstatSync(descriptor, { bigint: true });
  const file = `${ino} ${birthtimeNs}`;
  return begunFiles.size === begunFiles.add(file).size;
}

function beforeWrite(name: string, position: number, args: unknown[]) {
  if (name === "open" && !/[wa+]/.test(String(args[1]))) return;
  const path = typeof args[position] === "number" ? undefined : String(args[position]);
  const needsSpace = !(name in NEEDS_NO_SPACE) && !(name === "mkdir" && real.existsSync(path));
  if (name === "mkdir" && !needsSpace) return;
  // A file is emptied before it is written, and can be left so.
  const tear = name === "writeFile" && path ? () => real.writeFileSync(path, "") : undefined;
  if (!continuesFile(args[position])) step(needsSpace ? name : `${name} (needs no space)`, path);
  if (tear && plan.fault !== "read-only folder") step("torn writeFile", path, tear);
  else if (tear) step("torn writeFile");
  if (!diskIsFull || !needsSpace) return;
  markStruck();
  tear?.();
  const message = `ENOSPC: no space left on device, ${name} '${path}'`;
  throw Object.assign(new Error(message), { code: "ENOSPC" });
}

for (const [name, position] of Object.entries({ ...NEEDS_SPACE, ...COPIES, ...NEEDS_NO_SPACE })) {
  fs[`${name}Sync`] = (...args) => {
    if (nested) return real[`${name}Sync`](...args);
    nested = true;
    try {
      beforeWrite(name, position, args);
      return real[`${name}Sync`](...args);
    } finally {
      nested = false;
    }
  };
  const promised = fs.promises[name];
  fs.promises[name] = async (...args) => {
    beforeWriteOnce(name, position, args);
    return promised(...args);
  };
  // Streams and recursive deletion go through these.
  fs[name] = (...args) => {
    try {
      beforeWriteOnce(name, position, args);
    } catch (error) {
      return process.nextTick(args.at(-1), error);
    }
    return real[name](...args);
  };
}

function beforeWriteOnce(...call: Parameters<typeof beforeWrite>) {
  nested = true;
  try {
    beforeWrite(...call);
  } finally {
    nested = false;
  }
}

const { spawn } = childProcess;
childProcess.spawn = ((command: string, args: string[], options) => {
  // A shell line comes without arguments.
  if (!Array.isArray(args)) return spawn(command, args);
  // Background work would race with the test's look at what is left.
  if (args.at(-1) === "chores") return spawn("true", [], options);
  const verb = args
    .join(" ")
    .replace(/^(-c \S+ |--\S+ )+/, "")
    .replaceAll(plan.sandbox, "");
  if (!ONLY_READS.test(verb)) step(`spawn ${verb.replaceAll("\n", " ").slice(0, 80)}`);
  if (!diskIsFull) return spawn(command, args, options);
  markStruck();
  // Git itself then fails at its first write to a file, and cleans up as well as it can.
  const limited = 'trap "" XFSZ; ulimit -f 0; exec "$@"';
  return spawn("sh", ["-c", limited, "sh", command, ...args], options);
}) as typeof spawn;
