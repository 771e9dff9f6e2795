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

/** Runs the command on a real terminal, and types the answer when it asks. Returns what it shows. */
export async function onTerminal(cwd: string, answer: string, ...args: string[]) {
  const command = ["-c", SCRIPT, answer, process.execPath, cliPath, ...args];
  // The tests themselves may be run by an agent, which the command would notice.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(CLAUDE|CODEX|GEMINI|OPENCODE|CURSOR)/.test(name),
    ),
  );
  return (await promisify(execFile)("python3", command, { cwd, env })).stdout;
}
