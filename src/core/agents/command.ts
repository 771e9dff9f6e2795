import { parse } from "node:path";
import { runProcess } from "../system";
import type { AgentProgram } from "./catalog";
import { KNOWN_AGENTS } from "./known-agents";

const HELP_MS = 30_000;

/** What stands for each placeholder of a known agent. A configured one has only `${prompt}`. */
interface Values {
  prompt: string;
  conversation: string;
  tmp: string;
}

export interface AgentCommand {
  command: string[];
  env?: Record<string, string>;
}

/** Only for a trusted worktree. */
export function unattendedCommand(
  { name, command, known }: AgentProgram,
  isFollowUp: boolean,
  values: Values,
): AgentCommand {
  if (!known?.unattended) return { command: fill(command, { prompt: values.prompt }) };
  const { permission, first, followUp, env = {} } = known.unattended;
  const trust = known.trust ? [known.trust] : [];
  return {
    command: fill([name, ...trust, ...permission, ...(isFollowUp ? followUp : first)], values),
    env: Object.fromEntries(Object.entries(env).filter(([key]) => !(key in process.env))),
  };
}

/** Without a prompt, a conversation is opened as it was left. */
export async function interactiveCommand(
  { command, known }: AgentProgram,
  run: { prompt?: string; conversation: string; isReopened: boolean; isTrusted: boolean },
  folder: string,
): Promise<string[]> {
  const { prompt, conversation } = run;
  const [program = "", ...configured] = command;
  const isolation = await isolationOf(command, folder);
  if (!known) return fill([program, ...isolation, ...configured], { prompt });
  const reopen = run.isReopened && known.reopen;
  const args = reopen
    ? [...reopen.args, ...(prompt === undefined ? [] : reopen.withMessage)]
    : known.interactive;
  const trust = known.trust && run.isTrusted ? [known.trust] : [];
  const own = [...isolation, ...trust, ...(known.signals?.args ?? [])];
  return fill([program, ...own, ...args], { prompt, conversation });
}

/** Also for a configured command, which would otherwise get another worktree's variables. */
async function isolationOf([program = "", ...args]: string[], cwd: string): Promise<string[]> {
  const flag = KNOWN_AGENTS.get(parse(program).name)?.isolation;
  if (!flag || args.some((word) => [flag, "exec", "--remote"].includes(word))) return [];
  let help = "";
  const onOutput = (text: string): void => void (help += text);
  // A program that cannot be started is reported by the start itself.
  await runProcess({ command: [program, "--help"], cwd, onOutput, timeoutMs: HELP_MS }).catch(
    () => null,
  );
  return help.includes(flag) ? [flag] : [];
}

/** One pass, so that a placeholder in the user's text stays text. */
function fill(words: readonly string[], values: Partial<Values>): string[] {
  return words.map((word) =>
    word.replace(
      /\$\{(prompt|conversation|tmp)\}/g,
      (placeholder, key: keyof Values) => values[key] ?? placeholder,
    ),
  );
}
