import { Option, type Command } from "commander";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import type { TaskOutcome, WorktreeManager } from "../../core/manager";
import { invalid, printable, shellWord } from "../../core/shared";
import { decimalNumber, repeated, taskId, wholeNumber } from "../arguments";
import type { Session } from "../session";
import { renderAttempts } from "./attempts";
import { describeOutcome, WorkProgress } from "../work-progress";

interface WorkOptions {
  agent?: string[];
  attempts?: number;
  jobs?: number;
  integrate?: boolean;
  retries?: number;
  timeout?: number;
  stop?: boolean;
  /** For the editor, which hears only standard error: no progress, and the outcomes go there. */
  detached?: boolean;
}

export function addWorkCommand(program: Command, session: Session): void {
  program
    .command("work")
    .description("have an agent work through the pending tasks, or these, and verify each")
    .argument("[id...]", "only these tasks", repeated(taskId))
    .option("--agent <agent>", "which one; repeat it for attempts by several", repeated(String))
    .option("--attempts <n>", "try the task in this many worktrees, to choose from", wholeNumber)
    .option("--jobs <n>", "how many tasks at a time (default: 3)", wholeNumber)
    .option("--integrate", "also merge each task into its target branch")
    .option("--retries <n>", "how often a failed verify goes back (default: 2)", wholeNumber)
    .option("--timeout <seconds>", "end a turn of an agent after this long", decimalNumber)
    .addOption(
      new Option("--stop", "stop every run in this repository").conflicts([
        "agent",
        "attempts",
        "jobs",
        "integrate",
        "retries",
        "timeout",
      ]),
    )
    .addOption(new Option("--detached").hideHelp())
    .action(async (ids: number[] | undefined, options: WorkOptions) => {
      const manager = await session.open();
      if (options.stop) return stop(session, manager, ids);
      const { agent: agents, timeout: timeoutSeconds, ...rest } = options;
      const plan = manager.work.plan({ ...rest, ids, agents, timeoutSeconds });
      // Left inside a worktree, this process would itself count as working there.
      process.chdir(tmpdir());
      if (options.detached) {
        const tasks = await manager.work.run(plan, { signal: stopSignal() });
        process.stderr.write(`${JSON.stringify({ tasks })}\n`);
        return;
      }
      if (plan.ids.length > 0) announce(session, manager, plan.verifies);
      const progress = new WorkProgress(session, manager.tasks.list(), plan.ids.length);
      const tasks = await manager.work
        .run(plan, { signal: stopSignal(), ...progress.controls })
        .finally(() => progress.end());
      session.print({ tasks }, () => report(tasks));
      const isSettled = ({ outcome }: TaskOutcome): boolean =>
        ["completed", "attempted", "taken"].includes(outcome);
      if (!tasks.every(isSettled)) session.exitCode = 1;
    });

  program.command("guard-run", { hidden: true }).action(async () => {
    const heard = await text(process.stdin);
    await (await session.open()).work.guard(heard);
  });
}

function announce(session: Session, manager: WorktreeManager, verifies: boolean): void {
  const notice = manager.work.notice();
  if (notice) {
    session.note(notice);
    manager.work.markNoticed();
  }
  if (!verifies) session.warn('No "verify" commands are configured, so nothing checks the work.');
}

/** A second Ctrl+C must not cut the clearing up short, and a closed terminal stops it too. */
function stopSignal(): AbortSignal {
  const stopper = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopper.abort());
  return stopper.signal;
}

async function stop(session: Session, manager: WorktreeManager, ids?: number[]): Promise<void> {
  if (ids?.length) {
    throw invalid("bad_call", "--stop takes no tasks.", {
      hint: "To stop one task's agent: wtask agent stop NAME",
    });
  }
  const stopped = await manager.work.stop();
  const named = stopped.map((id) => `#${id}`).join(", ");
  session.printLine({ stopped }, named ? `Stopped ${named}.` : "No task was being worked on.");
}

/** What was done in one line, then only what is left for the user. */
function report(tasks: readonly TaskOutcome[]): string {
  if (tasks.length === 0) return "No task is pending. To add one: wtask task add SUBJECT";
  const completed = tasks.filter(({ outcome }) => outcome === "completed");
  const merged = completed.filter((task) => task.merged).length;
  const cost = tasks.reduce((sum, task) => sum + (task.cost_usd ?? 0), 0);
  const lines = [
    `${completed.length} of ${tasks.length} completed${merged > 0 ? `, ${merged} merged` : ""}${cost > 0 ? `, for $${cost.toFixed(2)}` : ""}.`,
  ];
  // Nothing is completed before a choice.
  if (tasks.every(({ attempts }) => attempts)) lines.pop();
  for (const task of tasks.filter(({ outcome }) => outcome !== "completed")) {
    lines.push(describeOutcome(task));
    if (task.attempts?.length)
      lines.push("", ...renderAttempts(task.id, task.attempts).split("\n"));
    if (task.outcome !== "needs_user" || task.attempts?.length) continue;
    const logs = task.worktree ? `To see why: wtask logs ${shellWord(task.worktree)}. ` : "";
    lines.push(`  ${logs}To try again: wtask work ${task.id}`);
  }
  if (tasks.some(({ outcome }) => outcome === "stopped")) lines.push("To go on: wtask work");
  return lines.map(printable).join("\n");
}
