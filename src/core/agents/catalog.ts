import { pendingApproval, readConfig } from "../config";
import type { Repository } from "../repository";
import { invalid, refused, t } from "../shared";
import { findProgram } from "../system";

export interface AgentProgram {
  name: string;
  /** The program and its arguments, in which `${prompt}` stands for the task. */
  command: string[];
}

/** Settings for one session, added to the user's own, by which Claude Code reports its state. */
function claudeSettings(): string {
  const report = (state: string, matcher?: string): object[] => [
    { matcher, hooks: [{ type: "command", command: `wtask agent ${state}` }] },
  ];
  return JSON.stringify({
    hooks: {
      Notification: report("waiting", "permission_prompt|idle_prompt|elicitation_dialog"),
      Stop: report("waiting"),
      UserPromptSubmit: report("running"),
      PostToolUse: report("running"),
    },
  });
}

const KNOWN_AGENTS: Record<string, [string, ...string[]]> = {
  claude: ["claude", "--settings", claudeSettings(), "${prompt}"],
  codex: ["codex", "${prompt}"],
  gemini: ["gemini", "--prompt-interactive", "${prompt}"],
  // Aider has no way to take a first message and stay open.
  aider: ["aider", "--message", "${prompt}"],
};

/** The configured agents, then the well-known ones that are on the PATH. */
export function available(repo: Repository): AgentProgram[] {
  const configured = readConfig(repo).agents;
  const found = Object.entries(KNOWN_AGENTS).filter(
    ([name, [program]]) => !(name in configured) && findProgram(program),
  );
  return [...Object.entries(configured), ...found].map(([name, command]) => ({ name, command }));
}

/** Without a name, the only one there is. */
export function choose(repo: Repository, name?: string): AgentProgram {
  const all = available(repo);
  const [chosen, another] = all.filter((agent) => name === undefined || agent.name === name);
  if (chosen && !another) return chosen;
  if (!chosen && pendingApproval(repo)?.settings.agents) {
    const message = t("The agents that this repository configures are not approved yet.");
    throw refused("agents_unapproved", message, { hint: "wtask approve" });
  }
  if (all.length === 0) {
    const message = t(
      "No coding agent was found. Install Claude Code, Codex, Gemini CLI or Aider.",
    );
    throw invalid("no_agent", message, {
      hint: "To use another: wtask agent add 'PROGRAM OPTIONS'",
    });
  }
  const names = all.map((agent) => agent.name).join(", ");
  throw invalid("agent_needed", t("Choose one of these agents: {0}", names), {
    hint: "wtask agent start --agent NAME",
  });
}
