import type { Command } from "commander";
import type { ImportReport } from "../../core/manager";
import { printable } from "../../core/shared";
import type { Session } from "../session";

export function addImportCommand(program: Command, session: Session): void {
  program
    .command("import")
    .description("take over the tasks and history of the learn-claude-code harness")
    .action(async () => {
      const report = await (await session.open()).agents.importHarness();
      session.print(report, () => renderImport(report));
    });
}

function renderImport({ tasks, worktrees, events, skipped }: ImportReport): string {
  const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;
  return [
    tasks + worktrees + events === 0 && skipped.length === 0
      ? "There is nothing new in .tasks or .worktrees."
      : `Imported ${count(tasks, "task")}, ${count(worktrees, "worktree")} and ${count(events, "event")}.`,
    ...skipped.map(({ source, reason }) => printable(`Skipped in ${source}: ${reason}`)),
  ].join("\n");
}
