import { setTimeout as sleep } from "node:timers/promises";
import { isRunning, listWithVariables, type ProcessWithVariables } from "./process-table";
import { askSystem } from "./system-tool";

/** A command that we started. Its mark is inherited by all that it starts in turn. */
export interface ProcessTree {
  pid: number;
  mark: string;
}

const MARKS_VARIABLE = "WTASK_RUNS";
const MARKS = new RegExp(`(?:^|[\\0 ])${MARKS_VARIABLE}=([\\w ]*)`, "g");
const GRACE_MS = 3000;
const KILL_WAIT_MS = 2000;

/** Asks every process of the tree to end, kills those that do not, and waits until they are gone. */
export async function endTree(tree: ProcessTree): Promise<void> {
  if (process.platform === "win32") {
    killOnWindows(tree);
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
  if (process.platform === "win32") killOnWindows(tree);
  else send(membersOf(tree, [tree.pid]), signal);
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
  send([pid], "SIGKILL");
}

/** Those already known, the command's process group, whatever has its mark, and all below them. */
function membersOf({ pid, mark }: ProcessTree, known: readonly number[]): number[] {
  const children = new Map<number, number[]>();
  const members = new Set<number>();
  const wanted = new Set(known);
  for (const row of listOthers(known)) {
    const siblings = children.get(row.parent) ?? [];
    children.set(row.parent, siblings);
    siblings.push(row.pid);
    if (wanted.has(row.pid) || row.group === pid || hasMark(row.variables, mark)) {
      members.add(row.pid);
    }
  }
  for (const member of members) for (const child of children.get(member) ?? []) members.add(child);
  return [...members];
}

/** A sandbox may refuse `ps`. Then only those already known can be reached. */
function listOthers(known: readonly number[]): ProcessWithVariables[] {
  try {
    return listWithVariables().filter(({ pid }) => pid !== process.pid);
  } catch {
    return known.filter(isRunning).map((pid) => ({ pid, parent: 0, group: 0, variables: "" }));
  }
}

function hasMark(variables: string, mark: string): boolean {
  return [...variables.matchAll(MARKS)].some(([, marks]) => marks?.split(" ").includes(mark));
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
