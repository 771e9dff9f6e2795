import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { userEnvironment } from "./environment";
import { MARKS_VARIABLE } from "./process-tree";

/** Starts a Node.js script in a process that outlives ours, also from the editor. */
export function startDetachedScript(
  args: readonly string[],
  variables: NodeJS.ProcessEnv,
  stdio: StdioOptions,
): ChildProcess {
  return spawn(process.execPath, args, {
    // Started from a worktree, the process would itself count as working inside it.
    cwd: tmpdir(),
    // Without the marks of the command that asked for it, it is not taken for a part of that.
    env: {
      ...userEnvironment(),
      [MARKS_VARIABLE]: undefined,
      ELECTRON_RUN_AS_NODE: "1",
      ...variables,
    },
    detached: true,
    stdio,
    windowsHide: true,
  });
}

/** Starts the script that follows it, prints its pid, and ends. */
const GO_BETWEEN = `const child = require("child_process").spawn(process.execPath, process.argv.slice(1),
  { detached: true, windowsHide: true, stdio: ["ignore", "ignore", "inherit"] });
child.unref();
process.stdout.write(String(child.pid));`;

/** A script that is no descendant of ours, so that whoever ends our process tree misses it. */
export interface Orphan {
  /** Null if it could not be started. */
  pid: Promise<number | null>;
  /** Its standard error, once it has ended. */
  ended: Promise<string>;
  /** Stops listening, so that our own process can end. */
  letGo(): void;
}

export function startOrphanScript(args: readonly string[], variables: NodeJS.ProcessEnv): Orphan {
  const stdio: StdioOptions = ["ignore", "pipe", "pipe"];
  const child = startDetachedScript(["-e", GO_BETWEEN, "--", ...args], variables, stdio);
  let [printed, said] = ["", ""];
  child.stdout?.setEncoding("utf8").on("data", (text: string) => (printed += text));
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (said += text));
  const ended = once(child, "close").then(() => said, String);
  const told = new Promise((resolve) => child.stdout?.once("close", resolve));
  return {
    pid: Promise.race([told, ended]).then(() => Number(printed) || null),
    ended,
    letGo: () => void child.stderr?.destroy(),
  };
}
