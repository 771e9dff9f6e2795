import { setTimeout as sleep } from "node:timers/promises";
import { uniqueKey } from "./files";
import { isRunning, listWithVariables, type ProcessWithVariables } from "./process-table";
import { askSystem } from "./system-tool";

/** A command that we started. Its mark is inherited by all that it starts in turn. */
export interface ProcessTree {
  pid: number;
  mark: string;
}

export const MARKS_VARIABLE = "WTASK_RUNS";
const MARKS = new RegExp(`(?:^|[\\0 ])${MARKS_VARIABLE}=([\\w ]*)`, "g");
const GRACE_MS = 3000;
const KILL_WAIT_MS = 2000;

/** The processes that an owner's commands have left behind. */
export interface Strays {
  owner: string;
  /** The marks of commands that still run. */
  running: readonly string[];
  /** An editor or tmux that a command once started is not its to end, once these run inside it. */
  spared: readonly number[];
}

/** Asks every process of the tree to end, kills those that do not, and waits until they are gone. */
export async function endTree(
  tree: ProcessTree,
  { asked = false }: { asked?: boolean } = {},
): Promise<void> {
  if (process.platform === "win32") killOnWindows(tree);
  else await endAll(processesOf(tree), (known) => membersOf(tree, known), asked);
}

/** Ends them in the same way, and returns how many there were. */
export async function endStrays(strays: Strays): Promise<number> {
  const found = findStrays(strays);
  await endAll(found, (known) => findStrays(strays, known), false);
  return found.length;
}

async function endAll(
  members: number[],
  findAgain: (known: number[]) => number[],
  asked: boolean,
): Promise<void> {
  if (!asked) sendSignal(members, "SIGTERM");
  const killAt = Date.now() + GRACE_MS;
  while (members.length > 0 && Date.now() < killAt + KILL_WAIT_MS) {
    await sleep(25);
    members = findAgain(members);
    if (Date.now() >= killAt) sendSignal(members, "SIGKILL");
  }
}

export function processesOf(tree: ProcessTree): number[] {
  return membersOf(tree, [tree.pid]);
}

/** A new mark, which tells whose command it is. */
export function ownedMark(owner: string): string {
  return `${owner}_${uniqueKey()}`;
}

/** Whether this very process is part of that command. */
export function isOwnMark(mark: string): boolean {
  return process.env[MARKS_VARIABLE]?.split(" ").includes(mark) ?? false;
}

/** Windows does not show a process's variables, so there none are found. */
export function findStrays(
  { owner, running, spared }: Strays,
  known: readonly number[] = [],
): number[] {
  if (process.platform === "win32") return [];
  const rows = listOthers(known);
  // Of several owners, the innermost counts: one worktree's agent may work in another.
  const markOf = ({ variables }: ProcessWithVariables): string =>
    marksIn(variables).findLast((mark) => /^[\da-f]+_/.test(mark)) ?? "";
  const owned = rows.filter((row) => markOf(row).startsWith(`${owner}_`));
  if (owned.length + known.length === 0) return [];

  const parents = new Map(rows.map(({ pid, parent }) => [pid, parent]));
  const around = new Set([process.ppid, ...spared]);
  for (const pid of around) around.add(parents.get(pid) ?? 0);
  const hosts = withDescendants(
    rows,
    owned.map(({ pid }) => pid).filter((pid) => around.has(pid)),
  );
  const strays = [
    ...owned.filter((row) => !running.includes(markOf(row))),
    ...rows.filter(({ pid }) => known.includes(pid)),
  ];
  return [
    ...withDescendants(
      rows,
      strays.map(({ pid }) => pid),
    ),
  ].filter((pid) => !hosts.has(pid));
}

export function signalTree(tree: ProcessTree, signal: NodeJS.Signals): void {
  if (process.platform === "win32") killOnWindows(tree);
  else sendSignal(membersOf(tree, [tree.pid]), signal);
}

/** Marks add up, as one command of ours may run another. */
export function markedEnvironment(
  env: Record<string, string>,
  mark: string,
): Record<string, string> {
  return { ...env, [MARKS_VARIABLE]: `${env[MARKS_VARIABLE] ?? ""} ${mark}`.trim() };
}

/** Windows has no signals, and the first process is often only the cmd.exe around the real one. */
function killOnWindows({ pid }: ProcessTree): void {
  try {
    askSystem("taskkill", "/pid", String(pid), "/t", "/f");
  } catch {
    // It has just ended, or a policy forbids taskkill.
  }
  sendSignal([pid], "SIGKILL");
}

/** Those already known, the command's process group, whatever has its mark, and all below them. */
function membersOf({ pid, mark }: ProcessTree, known: readonly number[]): number[] {
  const rows = listOthers(known);
  const wanted = new Set(known);
  const members = rows.filter(
    (row) => wanted.has(row.pid) || row.group === pid || marksIn(row.variables).includes(mark),
  );
  return [
    ...withDescendants(
      rows,
      members.map((row) => row.pid),
    ),
  ];
}

function withDescendants(rows: readonly ProcessWithVariables[], pids: number[]): Set<number> {
  const children = new Map<number, number[]>();
  for (const row of rows) {
    const siblings = children.get(row.parent) ?? [];
    children.set(row.parent, siblings);
    siblings.push(row.pid);
  }
  const members = new Set(pids);
  for (const member of members) for (const child of children.get(member) ?? []) members.add(child);
  return members;
}

/** A sandbox may refuse `ps`. Then only those already known can be reached. */
function listOthers(known: readonly number[]): ProcessWithVariables[] {
  try {
    return listWithVariables().filter(({ pid }) => pid !== process.pid);
  } catch {
    return known.filter(isRunning).map((pid) => ({ pid, parent: 0, group: 0, variables: "" }));
  }
}

function marksIn(variables: string): string[] {
  return [...variables.matchAll(MARKS)].flatMap(([, marks = ""]) => marks.split(" "));
}

export function sendSignal(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended, or is another user's.
    }
  }
}
