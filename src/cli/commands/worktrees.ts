import type { Command } from "commander";
import type { Session } from "../session";

export function addWorktreeCommands(program: Command, session: Session): void {
  program
    .command("list")
    .option("--all", "add removed worktrees")
    .action(async ({ all }: { all?: boolean }) => {
      const worktrees = await (await session.open()).worktrees.list({ removed: all });
      session.print({ worktrees }, () => worktrees.map(({ name }) => name).join("\n"));
    });
}
