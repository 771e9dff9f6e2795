import type { Command } from "commander";
import type { Pushed, PushOptions } from "../../core/manager";
import { hasErrorCode, refused, toWtaskError } from "../../core/shared";
import { thisWorktree } from "../here";
import { Session } from "../session";
import { offeringToCommit, withUncommittedOptions } from "../uncommitted";

export function addPushCommand(program: Command, session: Session): void {
  withUncommittedOptions(program.command("push [name]"))
    .description("push a worktree's branch, and print the address that opens a pull request")
    .option("--replace", "after a rebase, replace the branch's old commits on the remote")
    .option(
      "--to <remote/branch>",
      "for a checked-out pull request: its branch, if git cannot tell",
    )
    .action(async (given: string | undefined, options: PushOptions) => {
      const manager = await session.open();
      const name = given ?? thisWorktree(manager);
      const push = async (choice: PushOptions): Promise<Pushed> => {
        try {
          return await manager.integration.push(name, choice, session.controls());
        } catch (error) {
          if (!hasErrorCode(error, "push_rewritten") || !session.canPrompt) throw error;
          const { message, hint, details } = toWtaskError(error);
          session.note(message);
          if (await session.confirm("Replace them?"))
            return push({ ...choice, replace: String(details.commit) });
          throw refused("push_rewritten", "Nothing was pushed.", { hint, details });
        }
      };
      const pushed = await offeringToCommit(session, options, push);
      const replaced = pushed.replaced ? `, in place of ${pushed.replaced.slice(0, 8)}` : "";
      session.note(`Pushed ${pushed.branch} to ${pushed.remote}${replaced}.`);
      session.printLine(pushed, pushed.url ?? "");
    });
}
