import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { CommandLine } from "./process-options";

// No pattern knows every secret, so a word is shown only if it is known to be something else.

const HIDDEN = "…";
const OPERATOR = /^(&&|\|\||[|;])$/;
const SHELL_WORD = /&&|\|\||[|;]|(?:"(?:\\.|[^"\\])*"?|'[^']*'?|\\.|&(?!&)|[^\s"'\\|;&])+/gs;
/** An option, a variable's name or a small number. */
const HARMLESS = /^(--|-[a-zA-Z]|--[a-z][a-z-]*|\$[A-Z_]+|\d{1,3})$/;
const PLAIN_PATH = /^[\p{L}\d_./\\:@+ ()-]+$/u;
const NAME_BEFORE_VALUE = /^((--)?[a-zA-Z_][\w-]*=(?!=*$)|-[a-zA-Z])/;
/** Their first two words say what to do, as in `npm run build`. */
const HAS_SUBCOMMANDS =
  /^(npm|npx|pnpm|yarn|bun|deno|uv|poetry|pip3?|cargo|go|make|just|git|docker|bundle|rake|composer|dotnet|mvn|gradlew?|wtask)$/;
const SUBCOMMAND = /^[a-z][a-z\d]{0,11}([:-][a-z\d]{1,12}){0,2}$/;
const MAY_HOLD_SECRET = /\w=|:\/\/|key|token|secret|pass|auth|login|\s-[pua]|[\w+]{20}/i;

/** One line to store and to show, without any word that could be a secret. It is never run. */
export function describeCommand(command: CommandLine, cwd: string): string {
  const shown: string[] = [];
  let expectsProgram = true;
  let subcommands = 0;
  for (const word of "shell" in command ? wordsOf(command.shell) : command) {
    const isSubcommand = subcommands-- > 0 && SUBCOMMAND.test(word);
    if (!isSubcommand) subcommands = 0;
    const isPath = PLAIN_PATH.test(word) && !word.includes("://") && !word.startsWith("-");
    if ("shell" in command && OPERATOR.test(word)) {
      shown.push(word);
      expectsProgram = true;
    } else if (expectsProgram && isPath && (!word.includes(" ") || isFileIn(cwd, word))) {
      shown.push(word);
      expectsProgram = word === "env";
      if (HAS_SUBCOMMANDS.test(basename(word))) subcommands = 2;
    } else if (isSubcommand || HARMLESS.test(word) || (isPath && isFileIn(cwd, word))) {
      shown.push(word);
    } else {
      const name = NAME_BEFORE_VALUE.exec(word)?.[0] ?? "";
      expectsProgram &&= name.endsWith("=") && !/[`(]/.test(word);
      if (name || shown.at(-1) !== HIDDEN) shown.push(name + HIDDEN);
    }
  }
  return shown.join(" ").replaceAll(" ;", ";");
}

/** A configured command is read and reviewed as text, so it is shown whole if nothing hints at a secret. */
export function describeStep(line: string, cwd: string): string {
  return mayHoldSecret(line) ? describeCommand({ shell: line }, cwd) : line;
}

export function mayHoldSecret(line: string): boolean {
  return MAY_HOLD_SECRET.test(line);
}

/** A comment and further lines, which may be a program's input, count as one word. */
function wordsOf(line: string): string[] {
  const [first = "", ...more] = line.trim().split(/\n|(?:^|\s)#/);
  return [...(first.match(SHELL_WORD) ?? []), ...(more.length > 0 ? [HIDDEN] : [])];
}

function isFileIn(cwd: string, path: string): boolean {
  return existsSync(resolve(cwd, path));
}
