import type { Command } from "commander";
import { thisWorktree } from "../here";
import type { Session } from "../session";
import { addIntegrateCommand } from "./integrate";
import { addPullRequestCommands } from "./pull-request";
import { addPushCommand } from "./push";
import { addReviewCommands, fileTable } from "./review";
import { addUpdateCommand } from "./update";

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

  addUpdateCommand(program, session);

  program
    .command("apply <name>")
    .description("bring a worktree's changes into this checkout as uncommitted edits")
    .action(async (name: string) => {
      const applied = await (await session.open()).integration.apply(name);
      session.print(applied, () => fileTable(applied.files) || "There was nothing to apply.");
    });

  addPushCommand(program, session);
  addPullRequestCommands(program, session);
}
