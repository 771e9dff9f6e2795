import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { hasErrorCode } from "../shared";
import {
  argumentsOf,
  askSystemPatiently,
  canonical,
  listWithFolders,
  readProcStat,
} from "../system";

export interface RunningGit {
  /** In milliseconds, good to about a second. */
  startedAt: number;
  /** The git folder that it was given, else its working folder. Null where that is not shown. */
  place: string | null;
}

/** These run for hours beside an editor or a pager, and take no lock. */
const LOCKLESS = /^\S*git (cat-file|log|show|blame|\S+--daemon)( |$)/;

/** The git processes on this machine that could hold a lock. Throws if that cannot be found out. */
export async function listRunningGits(): Promise<RunningGit[]> {
  if (process.platform === "linux") return readdirSync("/proc").flatMap(readLinuxGit);
  const [table, folders] = await Promise.all([askForGits(), listWithFolders()]);
  return parseGits(table, new Map(folders.map(({ pid, cwd }) => [pid, cwd])));
}

const MS_PER_TICK = 10;

/** Some containers report an uptime of their own. The earlier estimate errs towards keeping a lock. */
function timeOfTicks(ticks: string): number {
  const ownTicks = Number(readProcStat(process.pid)?.startTicks);
  const boot = Math.min(
    Date.now() - uptime() * 1000,
    performance.timeOrigin - ownTicks * MS_PER_TICK,
  );
  return boot + Number(ticks) * MS_PER_TICK;
}

function readLinuxGit(entry: string): RunningGit[] {
  const pid = Number(entry);
  let startedAt = 0;
  try {
    const stat = pid > 0 && readProcStat(pid);
    if (!stat || !/^git($|-)/.test(stat.name)) return [];
    startedAt = timeOfTicks(stat.startTicks);
    const args = argumentsOf(pid);
    if (LOCKLESS.test(args.join(" "))) return [];
    const given =
      /\0--git-dir[=\0]([^\0]*)/.exec(Buffer.from(args.join("\0"), "latin1").toString()) ??
      /(?:^|\0)GIT_DIR=([^\0]*)/.exec(readFileSync(`/proc/${pid}/environ`, "utf8"));
    const [cwd, gitDir = ""] = [readlinkSync(`/proc/${pid}/cwd`), given?.[1]];
    // A relative one counts from where git started, which it may have left for its checkout's top.
    const places = new Set([resolve(cwd, gitDir), ...(isAbsolute(gitDir) ? [] : [cwd])]);
    return [...places].map((place) => ({ startedAt, place: canonical(place) }));
  } catch (error) {
    // It has ended, or is another user's and does not show where it works.
    const isHidden = startedAt > 0 && hasErrorCode(error, "EACCES", "EPERM");
    return isHidden ? [{ startedAt, place: null }] : [];
  }
}

/** Rows of pid, age and command. */
export function askForGits(): Promise<string> {
  if (process.platform !== "win32") {
    return askSystemPatiently("ps", "axww", "-o", "pid=", "-o", "etime=", "-o", "command=");
  }
  const script = [
    "Get-CimInstance Win32_Process -Filter 'Name = ''git.exe''' -ErrorAction Stop | ForEach-Object {",
    "$age = [int]((Get-Date) - $_.CreationDate).TotalSeconds;",
    "($_.ProcessId, $age, 'git', ($_.CommandLine -replace '^.*?git(\\.exe)?\\W? +')) -join ' ' }",
  ];
  return askSystemPatiently("powershell.exe", "-NoProfile", "-c", script.join(" "));
}

export function parseGits(table: string, folders: ReadonlyMap<number, string>): RunningGit[] {
  const rows = table.matchAll(/^ *(\d+) +([\d:-]+) +(?:.*?\/)??(git(?: .*)?)$/gm);
  return [...rows].flatMap(([, pid, age = "", command = ""]) => {
    if (LOCKLESS.test(command)) return [];
    const place = command.includes(" --git-dir") ? null : (folders.get(Number(pid)) ?? null);
    return [{ startedAt: Date.now() - secondsOf(age) * 1000, place }];
  });
}

/** From `[[[days-]hours:]minutes:]seconds`. */
function secondsOf(age: string): number {
  const parts = age.split(/[:-]/).reverse();
  return [1, 60, 3600, 86_400].reduce((sum, unit, at) => sum + unit * Number(parts[at] ?? 0), 0);
}
