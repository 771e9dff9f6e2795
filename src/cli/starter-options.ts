import type { Command } from "commander";

/** The options of every command that starts a task. They make a `Starter`. */
export function withStarterOptions(command: Command): Command {
  return command
    .option("--owner <owner>", "the name under which you have claimed the task")
    .option("--anyway", "start the task although it is blocked, or claimed by someone else");
}
