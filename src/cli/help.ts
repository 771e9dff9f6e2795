import type { Command, CommanderError, HelpConfiguration } from "commander";
import { invalid, type WtaskError } from "../core/shared";
import { readCall } from "./read-call";

export const HELP_LAYOUT: HelpConfiguration = {
  subcommandTerm: (command) => [command.name(), ...argumentsOf(command)].join(" "),
  commandUsage: usageOf,
  minWidthToWrap: 20,
};

export const FIRST_STEPS = `
To start:
  wtask task add "Fix login"
  wtask create --task 1
  cd "$(wtask enter fix-login)"

Inside a worktree, commands such as diff, integrate and remove need no name.
For a command's options: wtask COMMAND --help`;

/** What people try because the editor calls it so. */
const EDITOR_WORDS = new Map([
  ["merge", "integrate"],
  ["exit", "keep, remove or integrate"],
  ["new", "create"],
  ["review", "diff"],
]);

/** Says what is wrong with the arguments, and how the command that they name is called. */
export function badCall(
  program: Command,
  args: readonly string[],
  { code, message }: CommanderError,
): WtaskError {
  const { command, operands } = readCall(program, args);
  const help = `${pathOf(command)} --help`;
  const hint = command.commands.length > 0 ? help : `${usageOf(command)}\nFor more: ${help}`;
  let cause = message.replace(/^error: /, "").replace(/\n\((.*)\)$/, ". $1");
  if (code === "commander.help") cause = "Name a command.";
  // Commander takes a mistyped command for an argument of the default one.
  if (code === "commander.excessArguments" && command.commands.length > 0) {
    cause = `unknown command '${String(operands[0])}'`;
  }
  const meant = command === program && EDITOR_WORDS.get(String(operands[0]));
  if (meant) cause = `unknown command '${String(operands[0])}'. Did you mean ${meant}?`;
  return invalid("bad_call", cause, { hint });
}

function usageOf(command: Command): string {
  const required = command.options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags);
  return [pathOf(command), command.usage(), ...required].join(" ");
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}

function argumentsOf(command: Command): string[] {
  if (command.commands.length > 0) return ["…"];
  return command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? "..." : "");
    return argument.required ? `<${name}>` : `[${name}]`;
  });
}
