import assert from "node:assert/strict";
import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const cliPath = join(__dirname, "..", "..", "dist", "cli.js");

/** Starts the built command. `finished` resolves with its exit code and output. */
export function startWtask(cwd: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(process.execPath, [cliPath, ...args], { cwd, ...options });
  const finished = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
    ([[code], stdout, stderr]) => ({ code, stdout, stderr }),
  );
  return { child, finished };
}

export function wtask(cwd: string, ...args: string[]) {
  const { child, finished } = startWtask(cwd, args);
  child.stdin.end();
  return finished;
}

/** Runs a command that must succeed, and returns its JSON. */
export async function wtaskJson(cwd: string, ...args: string[]) {
  const { code, stdout, stderr } = await wtask(cwd, "--json", ...args);
  assert.equal(code, 0, `wtask ${args.join(" ")}\n${stdout}${stderr}`);
  return JSON.parse(stdout);
}
