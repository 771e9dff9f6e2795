import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** A command that we started. Its mark is inherited by all that it starts in turn. */
export interface ProcessTree {
  pid: number;
  mark: string;
}

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

const MARKS_VARIABLE = "WTASK_RUNS";
const GRACE_MS = 3000;
const KILL_WAIT_MS = 2000;

/** Asks every process of the tree to end, kills those that do not, and waits until they are gone. */
export async function endTree(tree: ProcessTree): Promise<void> {
  if (process.platform === "win32") {
    // Windows looks for a program in the working folder first, which may be a checkout.
    spawnSync("taskkill", ["/pid", String(tree.pid), "/t", "/f"], {
      cwd: process.env.SystemRoot,
      windowsHide: true,
    });
    return;
  }
  let members = membersOf(tree, [tree.pid]);
  send(members, "SIGTERM");
  const killAt = Date.now() + GRACE_MS;
  while (members.length > 0 && Date.now() < killAt + KILL_WAIT_MS) {
    await sleep(25);
    members = membersOf(tree, members);
    if (Date.now() >= killAt) send(members, "SIGKILL");
  }
}

export function signalTree(tree: ProcessTree, signal: NodeJS.Signals): void {
  send(process.platform === "win32" ? [tree.pid] : membersOf(tree, [tree.pid]), signal);
}

/** Marks add up, as one command of ours may run another. */
export function markedEnvironment(
  env: Record<string, string>,
  mark: string,
): Record<string, string> {
  return { ...env, [MARKS_VARIABLE]: `${env[MARKS_VARIABLE] ?? ""} ${mark}`.trim() };
}

/** Those already known, the command's process group, whatever has its mark, and all below them. */
function membersOf({ pid, mark }: ProcessTree, known: readonly number[]): number[] {
  const all = listProcesses().filter((entry) => entry.pid !== process.pid);
  const children = new Map<number, number[]>();
  const members = new Set<number>();
  const wanted = new Set(known);
  for (const entry of all) {
    const siblings = children.get(entry.parent) ?? [];
    children.set(entry.parent, siblings);
    siblings.push(entry.pid);
    if (wanted.has(entry.pid) || entry.group === pid || hasMark(entry.pid, mark)) {
      members.add(entry.pid);
    }
  }
  for (const member of members) for (const child of children.get(member) ?? []) members.add(child);
  return [...members];
}

/** Zombies are left out: they have ended. */
function listProcesses(): ProcessEntry[] {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          // The name, in parentheses, may hold any character.
          .map((pid) => readProc(pid, "stat").replace(/\(.*\)/s, ""))
      : execFileSync("ps", ["-axo", "pid=,state=,ppid=,pgid="], { encoding: "utf8" }).split("\n");
  return rows.flatMap((row) => {
    const [pid, state, parent, group] = row.trim().split(/\s+/, 4);
    if (!state || state.startsWith("Z")) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group) }];
  });
}

function hasMark(pid: number, mark: string): boolean {
  if (process.platform !== "linux") return false;
  return readProc(pid, "environ")
    .split("\0")
    .some((entry) => entry.startsWith(`${MARKS_VARIABLE}=`) && entry.split(/[= ]/).includes(mark));
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    // It has just ended, or is another user's.
    return "";
  }
}

function send(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended, or is another user's.
    }
  }
}
