import type { Command } from "commander";
import { printable } from "../../core/shared/text";
import { taskId } from "../arguments";
import type { Session } from "../session";

interface CreateOptions {
  task?: number;
  from?: string;
  branch?: string;
  ephemeral?: boolean;
}

export function addCreateCommands(program: Command, session: Session): void {
  program
    .command("create [name]")
    .description("make a worktree on a branch of its own")
    .option("--task <id>", "bind this task, and name the worktree after it", taskId)
    .option("--from <ref>", "start from this branch, tag or commit")
    .option("--branch <existing>", "continue on this branch")
    .option("--ephemeral", "let it be swept away once it is idle and holds nothing")
    .action(async (name: string | undefined, { task, ...options }: CreateOptions) => {
      const manager = await session.open();
      const request = { ...options, name, taskId: task };
      const worktree = await manager.worktrees.create(request, session.controls());
      const verb = worktree.existed ? "Found" : "Created";
      session.print(worktree, () => printable(`${verb} ${worktree.name} at ${worktree.path}`));
    });
}
