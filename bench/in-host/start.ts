import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as vscode from "vscode";
import type { Figures } from "../measure";
import { activateOurs, builtInGit, timeUntil } from "./extensions";

/** Starts each extension alone, in a quiet window where every worktree has a changed file. */
export async function measure(input: {
  worktrees: number;
  compare?: boolean;
}): Promise<Figures<string>> {
  await sleep(3000);
  const baseline = input.compare ? await watchHost(5000) : null;
  const memoryBefore = heldMegabytes();
  const pauses = monitorEventLoopDelay({ resolution: 1 });
  pauses.enable();

  const start = performance.now();
  const [api] = await Promise.all([
    activateOurs(),
    vscode.commands.executeCommand("worktreeTasks.worktrees.focus"),
  ]);
  const rows = () => api.worktrees();
  const figures = {
    activation: api.diagnostics().activationMs,
    rows: await timeUntil(() => rows().length > input.worktrees, start),
    state: await timeUntil(
      () => rows().filter((row) => row.changes?.files).length === input.worktrees,
      start,
    ),
  };
  // Watches are set, and conflicts checked, after the state is shown.
  for (let looks = 0; looks < 30 && (await watchHost(2000)).processes > 0; looks++);
  pauses.disable();
  const idle = input.compare ? await watchHost(5000) : null;

  return {
    ...figures,
    longestPause: pauses.max / 1e6,
    memory: heldMegabytes() - memoryBefore,
    ...(input.compare && {
      idleProcesses: idle.processes,
      idleCpu: idle.cpuMs,
      baselineCpu: baseline.cpuMs,
      builtInState: await timeBuiltInState(input.worktrees),
    }),
  };
}

async function timeBuiltInState(worktrees: number): Promise<number> {
  const start = performance.now();
  await vscode.workspace.getConfiguration("git").update("enabled", true, true);
  const git = await builtInGit();
  const known = (): number =>
    git.repositories.filter(({ state }) => state.workingTreeChanges.length > 0).length;
  return timeUntil(() => known() === worktrees, start);
}

async function watchHost(milliseconds: number): Promise<{ processes: number; cpuMs: number }> {
  const started: ChildProcess[] = [];
  const count = (message: { process: ChildProcess }): void => void started.push(message.process);
  subscribe("child_process", count);
  const before = process.cpuUsage();
  await sleep(milliseconds);
  const { user, system } = process.cpuUsage(before);
  unsubscribe("child_process", count);
  const processes = started.filter((child) => /git(\.exe)?$/.test(child.spawnfile)).length;
  return { processes, cpuMs: (user + system) / 1000 };
}

/** The JavaScript heap and its buffers, after a full collection. */
function heldMegabytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}
