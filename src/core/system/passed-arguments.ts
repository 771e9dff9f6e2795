import { takeTicket } from "./one-time-ticket";

// VS Code replaces `${file}` and the like in a terminal's arguments and variables, and has no way
// to escape them. cmd.exe has its own. So the words travel as JSON, in which no dollar sign is left.

const VARIABLE = "WTASK_ARGUMENTS";

/** The variable that gives `wtask` these arguments. */
export function passArguments(args: readonly string[]): Record<string, string> {
  return { [VARIABLE]: JSON.stringify(args).replaceAll("$", "\\u0024") };
}

/** Our own arguments. The variable is taken away, so that no command inherits it. Arguments that were good for one run end the second. */
export function takeArguments(): string[] {
  if (!takeTicket()) process.exit(0);
  const passed = process.env.WTASK_ARGUMENTS;
  delete process.env.WTASK_ARGUMENTS;
  const given = process.argv.slice(2);
  return passed && given.length === 0 ? (JSON.parse(passed) as string[]) : given;
}
