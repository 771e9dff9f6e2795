import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isInside } from "../../shared/paths";

export interface InsideProcess {
  pid: number;
  name: string;
}

/** Processes that go when a window does. */
export interface Excused {
  /** With all that they started. */
  trees: readonly number[];
  /** Terminals' shells. What runs in them still counts. */
  shells: readonly number[];
}

interface ProcessRow extends InsideProcess {
  parent: number;
  group: number;
  cwd: string | null;
}

/** Other processes whose working folder is inside. Windows cannot tell, but refuses the move. */
export async function findProcessesInside(
  folder: string,
  excused: Excused = { trees: [], shells: [] },
): Promise<InsideProcess[]> {
  const first = await look(folder, excused);
  if (first.length === 0) return [];
  // A shell's prompt or an editor's git starts processes that are gone in an instant.
  await sleep(60);
  const still = new Set((await look(folder, excused)).map(({ pid, name }) => `${pid} ${name}`));
  return first.filter(({ pid, name }) => still.has(`${pid} ${name}`));
}

async function look(folder: string, { trees, shells }: Excused): Promise<InsideProcess[]> {
  const rows = new Map((await listProcesses()).map((row) => [row.pid, row]));
  const isIn = (row?: ProcessRow): boolean => !!row?.cwd && isInside(folder, row.cwd);
  const lineOf = (pid: number): Set<number> => {
    const line = new Set<number>();
    for (let row = rows.get(pid); row && !line.has(row.pid); row = rows.get(row.parent)) {
      line.add(row.pid);
    }
    return line;
  };
  // Whoever asks from inside knows that they are there, and so does the rest of their pipeline.
  const self = rows.get(process.pid);
  const callers = lineOf(process.pid);
  const isCaller = ({ pid, parent, group }: ProcessRow): boolean =>
    callers.has(pid) || (isIn(self) && parent === self?.parent && group === self.group);
  return [...rows.values()]
    .filter((row) => isIn(row) && !isCaller(row) && !shells.includes(row.pid))
    .filter((row) => ![...lineOf(row.pid)].some((pid) => isBackgroundGit(rows.get(pid))))
    .filter((row) => !trees.some((root) => lineOf(row.pid).has(root)))
    .map(({ pid, name }) => ({ pid, name }));
}

const WRITING_GIT =
  /\0(add|am|checkout|cherry-pick|commit|merge|pull|rebase|reset|revert|switch)\0/;

/** Editors run git in a worktree all the time, with the filters that it starts, and only read. */
function isBackgroundGit(row: ProcessRow | undefined): boolean {
  if (row?.name !== "git") return false;
  try {
    return !WRITING_GIT.test(readFileSync(`/proc/${row.pid}/cmdline`, "utf8"));
  } catch {
    // It has ended, or the platform does not show its arguments.
    return true;
  }
}

async function listProcesses(): Promise<ProcessRow[]> {
  if (process.platform === "linux") return readdirSync("/proc").flatMap(readLinuxProcess);
  return process.platform === "darwin" ? askLsof() : [];
}

function readLinuxProcess(pid: string): ProcessRow[] {
  if (!/^\d+$/.test(pid)) return [];
  try {
    const cwd = readlinkSync(`/proc/${pid}/cwd`);
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const name = stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")"));
    const [, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), name, cwd }];
  } catch {
    // It has ended, or is another user's.
    return [];
  }
}

async function askLsof(): Promise<ProcessRow[]> {
  const output = await new Promise<string>((resolve, reject) => {
    const args = ["-nPw", "-d", "cwd", "-F", "pgRcn"];
    execFile("/usr/sbin/lsof", args, { cwd: "/", maxBuffer: 2 ** 26 }, (error, stdout) => {
      // It exits with 1 if it may not look at some process.
      if (error && stdout === "") reject(new Error(error.message));
      else resolve(stdout);
    });
  });
  return output.split(/^(?=p\d+$)/m).map((block) => {
    const fields = new Map(block.split("\n").map((line) => [line[0], line.slice(1)]));
    return {
      pid: Number(fields.get("p")),
      parent: Number(fields.get("R")),
      group: Number(fields.get("g")),
      name: fields.get("c") ?? "",
      cwd: fields.get("n") ?? null,
    };
  });
}
