import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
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
