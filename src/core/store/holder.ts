import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import * as z from "zod/mini";
import { hasErrorCode } from "../shared/errors";

/** The process behind a lock, a lease or an operation. The start time tells a reused pid apart. */
export const holderSchema = z.object({
  host: z.string(),
  namespace: z.string(),
  pid: z.int().check(z.positive()),
  started: z.string(),
});

export type Holder = z.infer<typeof holderSchema>;

/** `unknown` is a holder in a container or on another machine. It counts as live. */
export type Liveness = "live" | "dead" | "unknown";

const LINUX = process.platform === "linux";
/** Outside Linux, start times are seconds by the clock, which may have been adjusted since. */
const START_TOLERANCE_SECONDS = 30;

let self: Holder | undefined;

export function thisProcess(): Holder {
  self ??= {
    host: hostname(),
    namespace: LINUX ? readlinkSync("/proc/self/ns/pid") : process.platform,
    pid: process.pid,
    started: LINUX ? (startOf(process.pid) ?? "") : String(performance.timeOrigin / 1000),
  };
  return self;
}

/** The holder for another process on this machine, or null if it has ended. */
export function holderOf(pid: number): Holder | null {
  recentAnswers.delete(pid);
  const started = startOf(pid);
  return started === null ? null : { ...thisProcess(), pid, started };
}

export function livenessOf(holder: Holder): Liveness {
  const presence = presenceOf(holder);
  if (presence !== "live") return presence;
  const { pid, started } = thisProcess();
  try {
    const actual = holder.pid === pid ? started : startOf(holder.pid);
    if (actual === null) return "dead";
    // By the clock a process may be older than its Node, but only a reused pid is younger.
    const same = LINUX
      ? actual === holder.started
      : Number(actual) - Number(holder.started) < START_TOLERANCE_SECONDS;
    return same ? "live" : "dead";
  } catch {
    return "unknown";
  }
}

/** As `livenessOf`, but a reused pid counts as live. It starts no process on any platform. */
export function presenceOf(holder: Holder): Liveness {
  const { host, namespace } = thisProcess();
  if (holder.host !== host || holder.namespace !== namespace) return "unknown";
  return isRunning(holder.pid) ? "live" : "dead";
}

function startOf(pid: number): string | null {
  if (!isRunning(pid)) return null;
  try {
    return LINUX ? readStartTicks(pid) : String(askStartTime(pid) / 1000);
  } catch (error) {
    if (isRunning(pid)) throw error;
    return null;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasErrorCode(error, "ESRCH");
  }
}

/** Null for a zombie, which has ended although its parent has not noticed. */
function readStartTicks(pid: number): string | null {
  // The process name comes second, in parentheses, and may itself hold any character.
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return fields[0] === "Z" ? null : `${boot}:${String(fields[19])}`;
}

const recentAnswers = new Map<number, { at: number; start: number }>();

/** Asking starts a process, so the answer is reused. An old one can only say "live". */
function askStartTime(pid: number): number {
  const recent = recentAnswers.get(pid);
  if (recent && Date.now() - recent.at < 300_000) return recent.start;
  const [command, ...args]: [string, ...string[]] =
    process.platform === "win32"
      ? ["powershell.exe", "-NoProfile", "-c", `(Get-Process -Id ${pid}).StartTime.ToString('o')`]
      : ["ps", "-o", "lstart=", "-p", String(pid)];
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const answer = execFileSync(command, args, {
    encoding: "utf8",
    env,
    // Windows looks for the program in the working folder first.
    cwd: process.env.SystemRoot,
    stdio: "pipe",
    windowsHide: true,
  });
  const start = Date.parse(answer.trim() + (process.platform === "win32" ? "" : " UTC"));
  if (Number.isNaN(start)) throw new Error(`No start time for process ${pid}`);
  recentAnswers.set(pid, { at: Date.now(), start });
  return start;
}
