import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
import { tmpdir } from "node:os";
import { userEnvironment } from "./environment";

/** Starts a Node.js script in a process that outlives ours, also from the editor. */
export function startDetachedScript(
  args: readonly string[],
  variables: NodeJS.ProcessEnv,
  stdio: StdioOptions,
): ChildProcess {
  return spawn(process.execPath, args, {
    // Started from a worktree, the process would itself count as working inside it.
    cwd: tmpdir(),
    env: { ...userEnvironment(), ELECTRON_RUN_AS_NODE: "1", ...variables },
    detached: true,
    stdio,
    windowsHide: true,
  });
}
