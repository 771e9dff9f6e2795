import { pendingApproval, readConfig } from "../config";
import type { Repository } from "../repository";
import { invalid, refused, t } from "../shared";
import type { WorktreeRecord } from "../store";
import { findProgram } from "../system";
import { KNOWN_AGENTS, type KnownAgent } from "./known-agents";

export interface AgentProgram {
  name: string;
  /** The program and its arguments, in which `${prompt}` stands for the task. */
  command: string[];
  /** Missing for a configured agent, which runs as it is written. */
  known?: KnownAgent;
}

/** The configured agents, then the well-known ones that are on the PATH. */
export function available(repo: Repository): Pick<AgentProgram, "name" | "command">[] {
  return programs(repo).map(({ name, command }) => ({ name, command }));
}

function programs(repo: Repository): AgentProgram[] {
  const configured = readConfig(repo).agents;
  const found = [...KNOWN_AGENTS].filter(([name]) => !(name in configured) && findProgram(name));
  return [
    ...Object.entries(configured).map(([name, command]) => ({ name, command })),
    ...found.map(([name, known]) => ({
      name,
      command: [name, ...(known.signals?.args ?? []), ...known.interactive],
      known,
    })),
  ];
}

/** The agent that worked in the worktree last, if it can still be started. */
export function lastAgentIn(
  repo: Repository,
  { conversation, agent }: WorktreeRecord,
): string | undefined {
  const last = conversation?.agent ?? agent?.name;
  return programs(repo).find(({ name }) => name === last)?.name;
}

/** The same as `choose`, for work with nobody there to give a permission. */
export function chooseUnattended(repo: Repository, name?: string): AgentProgram {
  const program = choose(repo, name);
  if (!program.known || program.known.unattended) return program;
  const message = t(
    '{0} has no mode that only lets it edit its worktree. To run it unattended, give its command under "agents" in the configuration.',
    program.name,
  );
  throw refused("agent_not_unattended", message, { hint: "wtask agent add 'PROGRAM OPTIONS'" });
}

/** Without a name, the only one there is. */
export function choose(repo: Repository, name?: string): AgentProgram {
  const all = programs(repo);
  const [chosen, another] = all.filter((agent) => name === undefined || agent.name === name);
  if (chosen && !another) return chosen;
  if (!chosen && pendingApproval(repo)?.settings.agents) {
    const message = t("The agents that this repository configures are not approved yet.");
    throw refused("agents_unapproved", message, { hint: "wtask approve" });
  }
  if (all.length === 0) {
    const message = t(
      "No coding agent was found. Install Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode or Aider.",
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
