import { Argument, type Command } from "commander";
import { complete } from "../completion";
import type { Session } from "../session";
import { SHELL_SCRIPTS } from "../shell-scripts";
import { followShell, scriptFor } from "../shell-variables";

const START_UP_LINES = `
Add the line for your shell to its start-up file:
  eval "$(wtask shell-init bash)"
  eval "$(wtask shell-init zsh)"
  wtask shell-init fish | source
  wtask shell-init powershell | Out-String | Invoke-Expression`;

export function addShellCommands(program: Command, session: Session): void {
  program
    .command("shell-init")
    .description("print the code that lets `wtask enter` change directory, with completion")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SHELL_SCRIPTS)))
    .addHelpText("after", START_UP_LINES)
    .action((shell: keyof typeof SHELL_SCRIPTS) => {
      const script = SHELL_SCRIPTS[shell].trim();
      session.print({ script }, () => script);
    });

  program
    .command("shell-env", { hidden: true })
    .addArgument(new Argument("<shell>").choices(Object.keys(SHELL_SCRIPTS)))
    .option("--entered")
    .action(async (shell: keyof typeof SHELL_SCRIPTS, { entered }: { entered?: boolean }) => {
      process.stdout.write(scriptFor(shell, await followShell(session, entered ?? false)));
    });

  program
    .command("complete [words...]", { hidden: true })
    .option("--typed <start>", "the word so far", "")
    .action(async (words: string[], { typed }: { typed: string }) => {
      const candidates = await complete(program, words, typed, (folder) => session.open(folder));
      session.print({ candidates }, () => candidates.join("\n"));
    });
}
