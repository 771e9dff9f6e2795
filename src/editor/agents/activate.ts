import type { Editor } from "../editor";
import { agentNotes } from "./agent-notes";
import { addImport } from "./import";
import { addMcpProvider } from "./mcp-provider";
import { startAgent } from "./start-agent";
import { addTerminalPath } from "./terminal-path";
import { openTerminal, runInWorktree, stopWork } from "./terminals";

export function activateAgents(editor: Editor): void {
  editor.command("run", (...args) => runInWorktree(editor, args));
  editor.command("openTerminal", (...args) => openTerminal(editor, args));
  editor.command("startAgent", (...args) => startAgent(editor, args));
  editor.command("stop", (...args) => stopWork(editor, args));
  editor.rowContributions.push({ notes: agentNotes });
  addImport(editor);
  addTerminalPath(editor);
  addMcpProvider(editor);
}
