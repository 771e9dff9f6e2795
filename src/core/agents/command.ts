import type { AgentProgram } from "./catalog";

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

/** One pass, so that a placeholder in the user's text stays text. */
export function fill(words: readonly string[], values: Partial<Values>): string[] {
  return words.map((word) =>
    word.replace(
      /\$\{(prompt|conversation|tmp)\}/g,
      (placeholder, key: keyof Values) => values[key] ?? placeholder,
    ),
  );
}
