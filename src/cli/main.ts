import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { toWtaskError } from "../core/shared";
import { takeArguments } from "../core/system";
import { addAgentCommands } from "./commands/agents";
import { addCleanupCommands } from "./commands/cleanup";
import { addCreateCommands } from "./commands/create";
import { addEventCommands } from "./commands/events";
import { addIntegrationCommands } from "./commands/integration";
import { addRemovalCommands } from "./commands/removal";
import { addServerCommands } from "./commands/servers";
import { addSetupCommands } from "./commands/setup";
import { addShellCommands } from "./commands/shell";
import { addSpareCommands } from "./commands/spare";
import { addTaskCommands } from "./commands/tasks";
import { addUpkeepCommands } from "./commands/upkeep";
import { addWorkCommand } from "./commands/work";
import { addWorktreeCommands } from "./commands/worktrees";
import { EXIT_CODES } from "./errors";
import { badCall, FIRST_STEPS, HELP_LAYOUT } from "./help";
import { Session } from "./session";

const EVERYDAY = "Everyday work:";

/** In the order of the help. */
const GROUPS = {
  [EVERYDAY]: [addTaskCommands, addCreateCommands, addWorktreeCommands, addRemovalCommands],
  "Reviewing and merging:": [addIntegrationCommands],
  "Commands and agents:": [addWorkCommand, addServerCommands, addAgentCommands],
  "Setting up:": [addSetupCommands, addShellCommands, addSpareCommands],
  "Cleaning up:": [addCleanupCommands],
  "Moving and repairing:": [addUpkeepCommands, addEventCommands],
};

async function main(args: string[]): Promise<number> {
  const program = new Command("wtask")
    .description("A git worktree for each task.")
    .version(version, undefined, "print the version")
    .helpOption(undefined, "show this help")
    .configureHelp(HELP_LAYOUT)
    .addHelpText("after", FIRST_STEPS)
    // Otherwise the value in `--reason -V` would be taken for one of the program's own options.
    .enablePositionalOptions()
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  const session = new Session(args);
  addCommands(program, session, args);
  addSharedOptions(program);
  program.hook("preAction", (_, command) => session.start(command));

  try {
    await program.parseAsync(args, { from: "user" });
    return session.exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    const error =
      thrown instanceof CommanderError ? badCall(program, args, thrown) : toWtaskError(thrown);
    session.fail(error);
    return session.failureExitCode ?? EXIT_CODES[error.kind];
  } finally {
    session.finish();
  }
}

/** Declaring every command takes as long as a quick one does, so it stops at an everyday one that is called. */
function addCommands(program: Command, session: Session, args: readonly string[]): void {
  const called = args[args[0] === "-C" ? 2 : 0];
  for (const [heading, modules] of Object.entries(GROUPS)) {
    for (const add of modules) {
      add(program.commandsGroup(heading), session);
      if (heading === EVERYDAY && program.commands.some((it) => it.name() === called)) return;
    }
  }
  program.commandsGroup("Help:").helpCommand("help [command]", "show a command's options");
}

function addSharedOptions(command: Command): void {
  command
    .option("-C <dir>", "run as if started in this folder")
    .option("--json", "print one JSON document")
    .commands.forEach(addSharedOptions);
}

// A reader such as `head` may close the pipe early; the operation itself must still finish.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

void main(takeArguments()).then((exitCode) => {
  // simple-git leaves a timer behind each call, so exit as soon as the output is written.
  process.stderr.write("", () => process.stdout.write("", () => process.exit(exitCode)));
});
