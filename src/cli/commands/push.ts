import { Option, type Command } from "commander";
import type { OpenedPullRequest, OpenOptions, Pushed, PushOptions } from "../../core/manager";
import { hasErrorCode, refused, toWtaskError } from "../../core/shared";
import { thisWorktree } from "../here";
import { Session } from "../session";
import { offeringToCommit, withUncommittedOptions } from "../uncommitted";

export function addPushCommand(program: Command, session: Session): void {
  withUncommittedOptions(program.command("push [name]"))
    .description("push a worktree's branch, and print the address that opens a pull request")
    .option("--pr", "open its pull request too, with gh or glab")
    .addOption(new Option("--draft", "open it as a draft").implies({ pr: true }))
    .option("--replace", "after a rebase, replace the branch's old commits on the remote")
    .option(
      "--to <remote/branch>",
      "for a checked-out pull request: its branch, if git cannot tell",
    )
    .action(async (given: string | undefined, options: OpenOptions & { pr?: boolean }) => {
      const manager = await session.open();
      const name = given ?? thisWorktree(manager);
      const push = async (choice: PushOptions): Promise<Pushed | OpenedPullRequest> => {
        try {
          const controls = session.controls();
          if (!options.pr) return await manager.integration.push(name, choice, controls);
          const { draft } = options;
          return await manager.forge.openPullRequest(name, { ...choice, draft }, controls);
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
      if ("pr" in pushed) {
        const { number, state } = pushed.pr;
        session.note(
          pushed.created
            ? `Opened pull request ${number}.`
            : `It has pull request ${number} already (${state}).`,
        );
      } else {
        const hint = await manager.forge.takeHint();
        if (hint) session.note(hint);
      }
      session.printLine(pushed, pushed.url ?? "");
    });
}
