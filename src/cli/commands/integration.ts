import type { Command } from "commander";
import type { UncommittedChoice, UpdateOptions } from "../../core/manager";
import { failed } from "../../core/shared";
import { thisWorktree } from "../here";
import type { Session } from "../session";
import { offeringToCommit, withUncommittedOptions } from "../uncommitted";
import { addIntegrateCommand } from "./integrate";
import { addReviewCommands, fileTable } from "./review";

export function addIntegrationCommands(program: Command, session: Session): void {
  addReviewCommands(program, session);

  program
    .command("verify [name]")
    .description("run the verify commands in a worktree, and record the result")
    .action(async (name: string | undefined) => {
      const manager = await session.open();
      const result = await manager.integration.verify(
        name ?? thisWorktree(manager),
        session.controls(),
      );
      const sentences = {
        none: `${result.name} was not verified: no "verify" commands are configured. List them in .wtask.json, such as {"verify": ["npm test"]}.`,
        passed: `${result.name} passed.`,
        stale: `${result.name} passed, but its files changed meanwhile. Verify it again.`,
      };
      session.printLine(result, sentences[result.state]);
    });

  addIntegrateCommand(program, session);

  withUncommittedOptions(program.command("update [name]"))
    .description("merge its target into a worktree, leaving any conflicts there to resolve")
    .option("--rebase", "rebase instead of merging")
    .option("--from <branch>", "another branch than the target")
    .action(async (given: string | undefined, options: UpdateOptions) => {
      const manager = await session.open();
      const wanted = given ?? thisWorktree(manager);
      const update = await offeringToCommit(session, options, (choice) =>
        manager.integration.updateFromTarget(wanted, choice, session.controls()),
      );
      const { name, path, target, outcome, files } = update;
      if (outcome === "conflicts") {
        throw failed(
          "update_conflict",
          `Resolve these conflicts in ${path}:\n${files.join("\n")}`,
          {
            hint: `Then, there: git ${options.rebase ? "rebase" : "merge"} --continue`,
            details: { files, path },
          },
        );
      }
      const sentence =
        outcome === "updated"
          ? `Updated ${name} from ${target}.`
          : `${name} already has all of ${target}.`;
      session.printLine(update, sentence);
    });

  program
    .command("apply <name>")
    .description("bring a worktree's changes into this checkout as uncommitted edits")
    .action(async (name: string) => {
      const applied = await (await session.open()).integration.apply(name);
      session.print(applied, () => fileTable(applied.files) || "There was nothing to apply.");
    });

  withUncommittedOptions(program.command("push [name]"))
    .description("push a worktree's branch, and print the address that opens a pull request")
    .action(async (given: string | undefined, options: UncommittedChoice) => {
      const manager = await session.open();
      const name = given ?? thisWorktree(manager);
      const pushed = await offeringToCommit(session, options, (choice) =>
        manager.integration.push(name, choice, session.controls()),
      );
      session.note(`Pushed ${pushed.branch} to ${pushed.remote}.`);
      session.printLine(pushed, pushed.url ?? "");
    });
}
