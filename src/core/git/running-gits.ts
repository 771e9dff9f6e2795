import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { hasErrorCode } from "../shared/errors";
import { canonical } from "../shared/paths";

export interface RunningGit {
  /** In milliseconds, good to about a second. */
  startedAt: number;
  /** The git folder that it was given, else its working folder. Null where that is not shown. */
  place: string | null;
}

/** These run for hours beside an editor or a pager, and take no lock. */
const LOCKLESS = /^\S*git (cat-file|log|show|blame|\S+--daemon) /;

/** The git processes on this machine that could hold a lock. Throws if that cannot be found out. */
export async function listRunningGits(): Promise<RunningGit[]> {
  if (process.platform === "linux") return readdirSync("/proc").flatMap(readLinuxGit);
  const rows = await (process.platform === "win32" ? askPowerShell() : askPs());
  const gits: RunningGit[] = [];
  for (const row of rows) {
    const [, pid = "", age = "", command = ""] = /^\s*(\d+)\s+([\d:-]+)\s+(.*)/.exec(row) ?? [];
    const fromName = /(?:^|\/)(git( .*)?)$/.exec(command.trim())?.[1];
    if (!fromName || LOCKLESS.test(`${fromName} `)) continue;
    const startedAt = Date.now() - secondsOf(age) * 1000;
    const canAsk = process.platform === "darwin" && !fromName.includes(" --git-dir");
    gits.push({ startedAt, place: canAsk ? await askWorkingFolder(pid) : null });
  }
  return gits;
}

const TICKS_PER_SECOND = 100;

function readLinuxGit(pid: string): RunningGit[] {
  if (!/^\d+$/.test(pid)) return [];
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");
  let startedAt = 0;
  try {
    const fields = /^\d+ \(git(?:-[\w-]+)?\) ([^Z].*)/.exec(read("stat"))?.[1]?.split(" ");
    if (!fields) return [];
    startedAt = Date.now() - (uptime() - Number(fields[19]) / TICKS_PER_SECOND) * 1000;
    const command = read("cmdline");
    if (LOCKLESS.test(command.replaceAll("\0", " "))) return [];
    const given =
      /\0--git-dir[=\0]([^\0]*)/.exec(command) ?? /(?:^|\0)GIT_DIR=([^\0]*)/.exec(read("environ"));
    const place = canonical(resolve(readlinkSync(`/proc/${pid}/cwd`), given?.[1] ?? ""));
    return [{ startedAt, place }];
  } catch (error) {
    // Another user's git does not show where it works.
    const isHidden = startedAt > 0 && hasErrorCode(error, "EACCES", "EPERM");
    return isHidden ? [{ startedAt, place: null }] : [];
  }
}

function askPs(): Promise<string[]> {
  return linesOf("/bin/ps", ["-axww", "-o", "pid=,etime=,command="]);
}

async function askWorkingFolder(pid: string): Promise<string | null> {
  const args = ["-a", "-p", pid, "-d", "cwd", "-F", "n"];
  const lines = await linesOf("/usr/sbin/lsof", args).catch(() => []);
  // A backslash means that lsof has escaped a character of the name.
  return lines.find((line) => /^n\/[^\\]*$/.test(line))?.slice(1) ?? null;
}

function askPowerShell(): Promise<string[]> {
  const script = `Get-CimInstance Win32_Process -Filter 'Name = ''git.exe''' -ErrorAction Stop |
    ForEach-Object { $age = [int]((Get-Date) - $_.CreationDate).TotalSeconds
      ($_.ProcessId, $age, 'git', ($_.CommandLine -replace '^.*?git(\\.exe)?\\W? +')) -join ' ' }`;
  return linesOf("powershell.exe", ["-NoProfile", "-c", script]);
}

async function linesOf(program: string, args: string[]): Promise<string[]> {
  // Windows looks for the program in the working folder first.
  const options = { cwd: process.env.SystemRoot, windowsHide: true, maxBuffer: 2 ** 26 };
  return (await promisify(execFile)(program, args, options)).stdout.split("\n");
}

/** From `[[[days-]hours:]minutes:]seconds`. */
function secondsOf(age: string): number {
  const parts = age.split(/[:-]/).reverse();
  return [1, 60, 3600, 86_400].reduce((sum, unit, at) => sum + unit * Number(parts[at] ?? 0), 0);
}
