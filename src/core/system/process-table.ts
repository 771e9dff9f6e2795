import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { hasErrorCode } from "../shared";
import { askSystem, askSystemPatiently } from "./system-tool";

// What the system says about running processes: /proc on Linux, ps and lsof on macOS.

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

export interface ProcessWithVariables extends ProcessRow {
  /** `NAME=value`, as at its start, among other text. macOS shows none for Apple's own programs. */
  variables: string;
}

export interface ProcessWithFolder extends ProcessRow {
  name: string;
  cwd: string;
}

const LINUX = process.platform === "linux";

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasErrorCode(error, "ESRCH");
  }
}

/** Zombies are left out: they have ended. */
export function listWithVariables(): ProcessWithVariables[] {
  if (!LINUX) return askPs();
  return listInProc((row) => ({ ...row, variables: readProc(row.pid, "environ") }));
}

/** The processes whose working folder we may see. Windows shows none. */
export async function listWithFolders(): Promise<ProcessWithFolder[]> {
  if (!LINUX) return process.platform === "darwin" ? askLsof() : [];
  return listInProc((row) => ({ ...row, cwd: readlinkSync(`/proc/${row.pid}/cwd`) }));
}

/** None once it has ended. Outside Linux, an argument with spaces comes in parts. */
export function argumentsOf(pid: number): string[] {
  if (LINUX) return readProc(pid, "cmdline").split("\0");
  try {
    return askSystem("ps", "-ww", "-o", "command=", "-p", String(pid)).trim().split(" ");
  } catch {
    return [];
  }
}

/** The named variables, as at the process's start. None on Windows, or if it is another user's. */
export function variablesOfProcess(
  pid: number,
  names: readonly string[],
): Partial<Record<string, string>> {
  let entries: string[] = [];
  try {
    if (LINUX) entries = Buffer.from(readProc(pid, "environ"), "latin1").toString().split("\0");
    else if (process.platform === "darwin")
      entries = askSystem("ps", "eww", "-o", "command=", "-p", String(pid))
        .trim()
        .split(/ (?=\w+=)/);
  } catch {
    // A sandbox may refuse ps.
  }
  const valueOf = (name: string): string | undefined =>
    entries.findLast((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
}

type ProcStat = ProcessRow & { name: string; startTicks: string };

/** Linux only. Null for a zombie, which has ended although its parent has not noticed. */
export function readProcStat(pid: number): ProcStat | null {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // The name comes second, in parentheses, and may itself hold any character.
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  if (fields[0] === "Z") return null;
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  const [parent, group] = [Number(fields[1]), Number(fields[2])];
  return { pid, parent, group, name, startTicks: String(fields[19]) };
}

function listInProc<T>(complete: (row: ProcStat) => T): T[] {
  return readdirSync("/proc").flatMap((entry) => {
    try {
      const row = /^\d+$/.test(entry) && readProcStat(Number(entry));
      return row ? [complete(row)] : [];
    } catch {
      // It has just ended, or is another user's.
      return [];
    }
  });
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    // It has just ended, or is another user's.
    return "";
  }
}

export function askPs(): ProcessWithVariables[] {
  const columns = ["pid=", "ppid=", "pgid=", "state=", "command="].flatMap((it) => ["-o", it]);
  // Only without a dash does "e" add the variables to the command.
  const table = askSystem("ps", "axeww", ...columns);
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S*(.*)/gm)]
    .map(([, pid, parent, group, variables = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      variables,
    }))
    .filter(({ parent, variables }) => parent !== process.pid || !/^ *ps axeww /.test(variables));
}

export async function askLsof(): Promise<ProcessWithFolder[]> {
  const output = await askSystemPatiently("lsof", "-nPw", "-d", "cwd", "-F", "pgRcn");
  return output.split(/^(?=p\d+$)/m).flatMap((block) => {
    const fields = new Map(block.split("\n").map((line) => [line[0], unescape(line.slice(1))]));
    const number = (letter: string): number => Number(fields.get(letter));
    const [name = "", cwd] = [fields.get("c"), fields.get("n")];
    return cwd ? [{ pid: number("p"), parent: number("R"), group: number("g"), name, cwd }] : [];
  });
}

const ESCAPED: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", "\\": "\\" };

/** lsof prints each byte outside ASCII as `\xNN`. */
function unescape(text: string): string {
  return text.replace(
    /\\([bfnrt\\])|(?:\\x[0-9a-f]{2})+/g,
    (bytes, letter?: string) =>
      ESCAPED[letter ?? ""] ?? Buffer.from(bytes.replaceAll("\\x", ""), "hex").toString(),
  );
}
