import { Option, type Command } from "commander";
import type {
  IntegrateOptions,
  Integration,
  IntegrationReport,
  RemovedWorktree,
  UncommittedChoice,
  UpdateOptions,
} from "../../core/manager";
import { failed, hasErrorCode, printable, refused, shellWord, WtaskError } from "../../core/shared";
import { thisWorktree } from "../here";
import type { Session } from "../session";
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

  const strategies = ["merge", "squash", "rebase", "cherry-pick"];
  withUncommittedOptions(program.command("integrate [name...]"))
    .description("land worktrees on their target, each verified on top of the last")
    .addOption(
      new Option("--strategy <how>", "how to land them").choices(strategies).default("merge"),
    )
    .option("--into <branch>", "another branch than the target")
    .addOption(
      new Option("--remove", "then remove them, and complete their tasks").conflicts([
        "into",
        "leaveUncommitted",
      ]),
    )
    .action(async (given: string[], options: IntegrateOptions & { remove?: boolean }) => {
      const manager = await session.open();
      const names = given.length > 0 ? given : [thisWorktree(manager)];
      const { error, ...result } = await offeringToCommit(
        session,
        options,
        (choice): Promise<IntegrationReport & { removed?: RemovedWorktree[] }> =>
          options.remove
            ? manager.workflows.mergeAndRemove(names, choice, session.controls())
            : manager.integration.integrate(names, choice, session.controls()),
      );
      const { integrations, removed = [] } = result;
      const report = (): string =>
        [
          ...integrations.map(describeIntegration),
          ...removed.map(({ name }) =>
            printable(`Removed ${name}. To undo that: wtask restore ${shellWord(name)}`),
          ),
        ].join("\n");
      if (!error) {
        session.print(result, report);
        return;
      }
      // A single failure speaks for itself.
      const isPlain = integrations.length === 1 && integrations[0]?.outcome === "failed";
      if (!session.json && !isPlain) session.print(null, report);
      session.fail(withUpdateHint(error, integrations), result);
      const changedNothing =
        removed.length === 0 && !integrations.some(({ outcome }) => outcome === "landed");
      session.exitCode = error.kind === "refused" && changedNothing ? 3 : 1;
    });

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

function withUncommittedOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--commit <message>", "commit uncommitted work first").conflicts(
        "leaveUncommitted",
      ),
    )
    .option("--leave-uncommitted", "go on without the uncommitted work");
}

async function offeringToCommit<Options extends UncommittedChoice, Result>(
  session: Session,
  options: Options,
  run: (options: Options) => Promise<Result>,
): Promise<Result> {
  try {
    return await run(options);
  } catch (error) {
    if (!hasErrorCode(error, "uncommitted_work") || !session.canPrompt) throw error;
    const { message, hint, details } = error as WtaskError;
    const commit = String(details.suggested_message);
    session.note(message);
    if (!(await session.confirm(printable(`Commit it as "${commit}"?`)))) {
      throw refused("uncommitted_work", "Nothing was committed.", { hint, details });
    }
    await (
      await session.open()
    ).integration.commitAll(String(details.path), commit, session.controls());
    return offeringToCommit(session, options, run);
  }
}

function withUpdateHint(error: WtaskError, integrations: Integration[]): WtaskError {
  const stopped = integrations.find(({ outcome }) => outcome === "failed");
  if (!stopped || !hasErrorCode(error, "integration_conflict", "verify_failed")) return error;
  const rebase = ["rebase", "cherry-pick"].includes(stopped.strategy) ? " --rebase" : "";
  const hint = `wtask update ${shellWord(stopped.name)} --from ${shellWord(stopped.target)}${rebase}`;
  return new WtaskError(error.kind, error.code, error.message, { details: error.details, hint });
}

function describeIntegration({ name, target, outcome, commit, verified }: Integration): string {
  const checked = verified ? "verified" : 'not verified: no "verify" commands are configured';
  return printable(
    {
      landed: `${name} landed on ${target} as ${String(commit?.slice(0, 8))}, ${checked}.`,
      nothing_new: `${name} has nothing that ${target} lacks.`,
      failed: `${name} did not land.`,
      skipped: `${name} was not tried.`,
    }[outcome],
  );
}
