import type { HeldIssue } from "../core/manager";
import type { Session } from "./session";

/** Some agents give their commands a terminal. They say so with one of these, and we do for any that we start. */
const AGENT_VARIABLES = [
  "WTASK_AGENT",
  "CLAUDECODE",
  "CODEX_THREAD_ID",
  "COPILOT_CLI",
  "GEMINI_CLI",
  "OPENCODE",
  "CURSOR_AGENT",
];

/** What an agent's command prints, the agent reads. So strangers' text is printed only for a person. */
export function isPersonReading(session: Session): boolean {
  return session.canPrompt && !AGENT_VARIABLES.some((name) => process.env[name]);
}

export function agreesToIssue(session: Session, { url, title, text }: HeldIssue): Promise<boolean> {
  session.note(`${url}\n\n${[title, text].filter(Boolean).join("\n\n")}\n`);
  return session.confirm("Others wrote this. May agents read it?");
}
