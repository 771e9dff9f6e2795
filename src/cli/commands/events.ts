import type { Command } from "commander";
import type { LoggedEvent } from "../../core/manager";
import { shorten } from "../../core/shared";
import { taskId, wholeNumber } from "../arguments";
import { table } from "../format";
import type { Session } from "../session";

interface EventOptions {
  limit: number;
  worktree?: string;
  task?: number;
}

export function addEventCommands(program: Command, session: Session): void {
  program
    .command("events")
    .description("show what happened, oldest first")
    .option("--limit <n>", "how many of the latest to show", wholeNumber, 20)
    .option("--worktree <name>", "only this worktree's")
    .option("--task <id>", "only this task's", taskId)
    .action(async ({ limit, worktree, task }: EventOptions) => {
      const manager = await session.open();
      // The log also has names that no worktree has any more.
      const name = worktree && (await manager.worktrees.get(worktree).catch(() => null))?.name;
      const { events, torn } = manager.events({ limit, worktree: name ?? worktree, taskId: task });
      if (torn > 0)
        session.warn(`Skipped ${torn} torn ${torn === 1 ? "line" : "lines"} in the event log.`);
      session.print({ events, torn_lines: torn }, () => renderEvents(events));
    });
}

function renderEvents(events: readonly LoggedEvent[]): string {
  if (events.length === 0) return "No events.";
  return table(
    ["TIME", "EVENT", "WORKTREE", "TASK", "DETAILS"],
    events.map(({ ts, event, worktree, task_id, ...rest }) => [
      // Swedish writes local time in ISO order.
      new Date(ts * 1000).toLocaleString("sv"),
      event,
      worktree ?? "",
      task_id ? `#${task_id}` : "",
      { text: shorten(renderDetails(rest), 80), style: "dim" },
    ]),
    { drop: ["DETAILS"], shrink: "DETAILS" },
  );
}

function renderDetails(details: Record<string, unknown>): string {
  return Object.entries(details)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(" ");
}
