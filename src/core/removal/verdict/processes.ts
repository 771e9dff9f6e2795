import { setTimeout as sleep } from "node:timers/promises";
import {
  argumentsOf,
  isEditorTerminal,
  isInside,
  listWithFolders,
  type ProcessWithFolder,
} from "../../system";

export interface InsideProcess {
  pid: number;
  name: string;
}

/** Processes that go when a window or the worktree does. */
export interface Excused {
  /** With all that they started. */
  trees: readonly number[];
  /** Terminals' shells. What runs in them still counts. */
  shells: readonly number[];
  /** Those that we started, and will end. Asked only if any process is inside. */
  ours?: () => readonly number[];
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

async function look(folder: string, { trees, shells, ours }: Excused): Promise<InsideProcess[]> {
  const rows = new Map((await listWithFolders()).map((row) => [row.pid, row]));
  const isIn = (row?: ProcessWithFolder): boolean => !!row && isInside(folder, row.cwd);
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
  const isCaller = ({ pid, parent, group }: ProcessWithFolder): boolean =>
    callers.has(pid) || (isIn(self) && parent === self?.parent && group === self.group);
  const inside = [...rows.values()]
    .filter((row) => isIn(row) && !isCaller(row) && !shells.includes(row.pid))
    .filter((row) => ![...lineOf(row.pid)].some((pid) => isBackgroundGit(rows.get(pid))))
    .filter((row) => !trees.some((root) => lineOf(row.pid).has(root)))
    // It only waits for its command, which counts, or for a key.
    .filter((row) => !isEditorTerminal(row.pid));
  const ending = inside.length > 0 ? (ours?.() ?? []) : [];
  return inside.filter(({ pid }) => !ending.includes(pid)).map(({ pid, name }) => ({ pid, name }));
}

const WRITING_GIT = /^(add|am|checkout|cherry-pick|commit|merge|pull|rebase|reset|revert|switch)$/;

/** Editors run git in a worktree all the time, with the filters that it starts, and only read. */
function isBackgroundGit(row: ProcessWithFolder | undefined): boolean {
  return row?.name === "git" && !argumentsOf(row.pid).some((word) => WRITING_GIT.test(word));
}
