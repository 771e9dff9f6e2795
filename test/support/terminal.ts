import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { cliPath } from "./wtask";

const SCRIPT = `
import os, pty, sys
def read(terminal):
    text = os.read(terminal, 4096)
    if b"[y/N]" in text: os.write(terminal, sys.argv[1].encode() + b"\\n")
    return text
pty.spawn(sys.argv[2:], read)`;

/** The words that run the command on a real terminal, and type the answer when it asks. */
export function terminalCommand(answer: string, ...args: string[]) {
  return ["python3", "-c", SCRIPT, answer, process.execPath, cliPath, ...args];
}

/** Runs that, and returns what it shows. */
export async function onTerminal(cwd: string, answer: string, ...args: string[]) {
  const [program, ...command] = terminalCommand(answer, ...args);
  // The tests themselves may be run by an agent, which the command would notice.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(CLAUDE|CODEX|GEMINI|OPENCODE|CURSOR|COPILOT|WTASK_AGENT)/.test(name),
    ),
  );
  return (await promisify(execFile)(program, command, { cwd, env })).stdout;
}
