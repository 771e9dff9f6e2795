import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
import { tmpdir } from "node:os";
import type { Repository } from "./repository";
import { userEnvironment } from "../system/environment";

/** Starts `wtask` for this repository in a process that outlives ours, also from the editor. */
export function spawnCli(
  repo: Repository,
  cliScript: string,
  args: readonly string[],
  stdio: StdioOptions,
): ChildProcess {
  return spawn(process.execPath, [cliScript, "-C", repo.mainPath ?? repo.commonDir, ...args], {
    // Started from a worktree, the process would itself count as working inside it.
    cwd: tmpdir(),
    env: { ...userEnvironment(), ELECTRON_RUN_AS_NODE: "1", WTASK_GIT: repo.host.gitPath },
    detached: true,
    stdio,
    windowsHide: true,
  });
}
