import { Argument, type Command } from "commander";
import type { WorktreeManager } from "../../core/manager";
import type { Session } from "../session";
import { SHELL_SCRIPTS } from "../shell-scripts";

export function addShellCommands(program: Command, session: Session): void {
  program
    .command("shell-init")
    .description("print the code that lets `wtask enter` change directory, with completion")
    .addArgument(new Argument("<shell>").choices(Object.keys(SHELL_SCRIPTS)))
    .action((shell: keyof typeof SHELL_SCRIPTS) => {
      const script = SHELL_SCRIPTS[shell].trim();
      session.print({ script }, () => script);
    });

  program.command("complete [words...]", { hidden: true }).action(async (words: string[]) => {
    const folder = words.includes("-C") ? words[words.indexOf("-C") + 1] : undefined;
    const candidates = await complete(program, words, () => session.open(folder)).catch(() => []);
    // A foreign folder can have any name, and a shell would put it on the command line as it is.
    const plain = candidates.filter((word) => /^[\p{L}\p{N}_./+@:=,-]+$/u.test(word));
    session.print({ candidates: plain }, () => plain.join("\n"));
  });
}

/** What can follow these words. The shell picks those that begin with what has been typed. */
async function complete(
  program: Command,
  words: readonly string[],
  open: () => Promise<WorktreeManager>,
): Promise<string[]> {
  let command = program;
  for (const word of words) command = command.commands.find((it) => it.name() === word) ?? command;
  const help = command.createHelp();
  const options = help.visibleOptions(command);
  const option = options.find(
    ({ long, short, required }) => required && [long, short].includes(words.at(-1)),
  );
  if (option) return option.argChoices ?? values(option.flags.replace(/.*<|>/g, ""), command, open);

  const [argument] = command.registeredArguments;
  return [
    ...help.visibleCommands(command).map((it) => it.name()),
    ...(argument?.argChoices ??
      (await values(argument?.name() ?? "", command, open).catch(() => []))),
    ...options.flatMap(({ long }) => long ?? []),
  ];
}

async function values(
  kind: string,
  command: Command,
  open: () => Promise<WorktreeManager>,
): Promise<string[]> {
  if (kind === "id") return (await open()).tasks.list().map(({ id }) => String(id));
  if (["ref", "existing", "branch"].includes(kind))
    return (await (await open()).worktrees.startRefs()).map(({ name }) => name);
  if (!/^names?$/.test(kind) || command.name() === "create") return [];
  const removed = ["restore", "delete-branch", "empty"].includes(command.name());
  const worktrees = await (await open()).worktrees.list({ removed });
  return [
    ...new Set(
      worktrees.filter(({ status }) => removed === (status === "removed")).map(({ name }) => name),
    ),
  ];
}
