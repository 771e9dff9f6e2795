import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import * as z from "zod/mini";
import { now } from "../shared";
import { machineId } from "./machine";
import { isRunning, readProcStat } from "./process-table";
import { askSystem } from "./system-tool";

/** The process behind a lock, a lease or an operation. The start time tells a reused pid apart. */
export const holderSchema = z.object({
  host: z.string(),
  /** Where both sides have one, it counts instead of `host`. */
  machine: z.optional(z.string()),
  namespace: z.string(),
  pid: z.int().check(z.positive()),
  /** On Linux, the boot and the tick. Elsewhere, a time in seconds at which it was running. */
  started: z.string(),
});

export type Holder = z.infer<typeof holderSchema>;

/** `unknown` is a holder in a container or on another machine. It counts as live. */
export type Liveness = "live" | "dead" | "unknown";

const LINUX = process.platform === "linux";
/** For the clock's grain. It is short, as Windows gives a pid out again within seconds. */
const START_TOLERANCE_SECONDS = 2;

let self: Holder | undefined;

export function thisProcess(): Holder {
  if (self) return self;
  const machine = machineId();
  return (self = {
    host: hostname(),
    ...(machine ? { machine } : {}),
    namespace: LINUX ? readlinkSync("/proc/self/ns/pid") : process.platform,
    pid: process.pid,
    started: LINUX ? (startOf(process.pid) ?? "") : String(performance.timeOrigin / 1000),
  });
}

/** The holder for another process on this machine, or null if it has ended. It starts no process. */
export function holderOf(pid: number): Holder | null {
  if (!isRunning(pid)) return null;
  const started = LINUX ? startOf(pid) : String(now());
  return started === null ? null : { ...thisProcess(), pid, started };
}

export function livenessOf(holder: Holder): Liveness {
  const presence = presenceOf(holder);
  if (presence !== "live") return presence;
  const { pid, started } = thisProcess();
  try {
    const actual = holder.pid === pid ? started : startOf(holder.pid);
    if (actual === null) return "dead";
    // A process may well be older than the time that it gave, but only a reused pid is younger.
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
  if (!sharePids(holder, thisProcess())) return "unknown";
  return isRunning(holder.pid) ? "live" : "dead";
}

/** Whether a pid means the same process to both. */
export function sharePids(a: Holder, b: Holder): boolean {
  const sameMachine = a.machine && b.machine ? a.machine === b.machine : a.host === b.host;
  return sameMachine && a.namespace === b.namespace;
}

function startOf(pid: number): string | null {
  try {
    return LINUX ? readStartTicks(pid) : String(askStartTime(pid) / 1000);
  } catch (error) {
    if (isRunning(pid)) throw error;
    return null;
  }
}

function readStartTicks(pid: number): string | null {
  const stat = readProcStat(pid);
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return stat && `${boot}:${stat.startTicks}`;
}

const recentAnswers = new Map<number, { at: number; start: number }>();

/** Asking starts a process, so the answer is reused. An old one can only say "live". */
function askStartTime(pid: number): number {
  const recent = recentAnswers.get(pid);
  if (recent && Date.now() - recent.at < 300_000) return recent.start;
  const start = Date.parse(
    process.platform === "win32"
      ? askSystem("powershell.exe", "-NoProfile", "-Command", startTimeScript(pid)).trim()
      : `${askSystem("ps", "-o", "lstart=", "-p", String(pid)).trim()} UTC`,
  );
  if (Number.isNaN(start)) throw new Error(`No start time for process ${pid}`);
  recentAnswers.set(pid, { at: Date.now(), start });
  return start;
}

/** After a restart the pid is often a service's, whose start time only the slower CIM tells. */
function startTimeScript(pid: number): string {
  return [
    `$start = (Get-Process -Id ${pid}).StartTime`,
    `if (!$start) { $start = (Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate }`,
    "$start.ToUniversalTime().ToString('o')",
  ].join("; ");
}
