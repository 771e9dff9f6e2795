import * as vscode from "vscode";
import { cancelled, t } from "../../core/shared";
import type { Project } from "../model/project";
import { showWarning } from "../ui/messages";
import { askText, pickOne } from "../ui/prompts";

const GUIDES = [
  { label: "Claude Code", description: "https://github.com/anthropics/claude-code" },
  { label: "Codex", description: "https://github.com/openai/codex" },
  { label: "Gemini CLI", description: "https://github.com/google-gemini/gemini-cli" },
  { label: "Copilot CLI", description: "https://github.com/github/copilot-cli" },
  { label: "OpenCode", description: "https://opencode.ai" },
  { label: "Aider", description: "https://aider.chat/docs/install.html" },
];

/** Where none was found: returns the agent that the user names, or shows how to install one. */
export async function askForAgent({ manager }: Project): Promise<string> {
  const [enter, install] = [t("Enter Its Command…"), t("Install One…")];
  const message = t("No coding agent was found. If you have one, say how to start it.");
  const chosen = await showWarning(message, enter, install);
  if (chosen === install) {
    const { description } = await pickOne(GUIDES, t("Choose the agent to read about"));
    await vscode.env.openExternal(vscode.Uri.parse(description));
  }
  if (chosen !== enter) throw cancelled();
  const line = await askText({
    prompt: t("The agent's program and its options. The task is added as the last argument."),
    placeHolder: "~/.local/bin/claude",
    ignoreFocusOut: true,
    validateInput: (typed) => manager.agents.faultOfAgent(typed),
  });
  return manager.agents.addAgent(line);
}
