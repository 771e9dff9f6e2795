import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { invalid, toWtaskError, type ErrorKind } from "../core/shared/errors";
import { addAgentCommands } from "./commands/agents";
import { addCreateCommands } from "./commands/create";
import { addEventCommands } from "./commands/events";
import { addIntegrationCommands } from "./commands/integration";
import { addRemovalCommands } from "./commands/removal";
import { addSpareCommands } from "./commands/spare";
import { addTaskCommands } from "./commands/tasks";
import { addUpkeepCommands } from "./commands/upkeep";
import { addWorktreeCommands } from "./commands/worktrees";
import { Session } from "./session";

const EXIT_CODES: Record<ErrorKind, number> = { failed: 1, invalid: 2, refused: 3 };

async function main(args: string[]): Promise<number> {
  const program = new Command("wtask")
    .description("A git worktree for each task.")
    .version(version)
    // Otherwise the value in `--reason -V` would be taken for one of the program's own options.
    .enablePositionalOptions()
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  const session = new Session(args);
  for (const addCommands of [
    addTaskCommands,
    addCreateCommands,
    addWorktreeCommands,
    addRemovalCommands,
    addAgentCommands,
    addIntegrationCommands,
    addUpkeepCommands,
    addSpareCommands,
    addEventCommands,
  ]) {
    addCommands(program, session);
  }
  addSharedOptions(program);
  program.hook("preAction", (_, command) => session.start(command));

  try {
    await program.parseAsync(args, { from: "user" });
    return session.exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    const error = thrown instanceof CommanderError ? badCall(thrown) : toWtaskError(thrown);
    session.fail(error);
    return session.failureExitCode ?? EXIT_CODES[error.kind];
  } finally {
    session.finish();
  }
}

function addSharedOptions(command: Command): void {
  command
    .option("-C <dir>", "run as if started in this folder")
    .option("--json", "print one JSON document")
    .commands.forEach(addSharedOptions);
}

function badCall({ code, message }: CommanderError): ReturnType<typeof invalid> {
  const cause = code === "commander.help" ? "Name a command." : message.replace(/^error: /, "");
  return invalid("bad_call", cause, { hint: "wtask --help" });
}

// A reader such as `head` may close the pipe early; the operation itself must still finish.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

void main(process.argv.slice(2)).then((exitCode) => {
  // simple-git leaves a timer behind each call, so exit as soon as the output is written.
  process.stderr.write("", () => process.stdout.write("", () => process.exit(exitCode)));
});
