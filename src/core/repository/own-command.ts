import type { ChildProcess, StdioOptions } from "node:child_process";
import { failed, t } from "../shared";
import { startDetachedScript } from "../system";
import type { Repository } from "./repository";

export interface OwnCommand {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** How a terminal, tmux or an MCP client runs `wtask`, also where the editor is the only Node.js. */
export function ownCommand(repo: Repository, args: readonly string[], folder?: string): OwnCommand {
  const { cliScript, gitPath } = repo.host;
  if (!cliScript) throw failed("no_cli", t("The wtask command was not found."));
  return {
    program: process.execPath,
    args: [cliScript, "-C", folder ?? repo.mainPath ?? repo.commonDir, ...args],
    env: { ELECTRON_RUN_AS_NODE: "1", ...(gitPath ? { WTASK_GIT: gitPath } : {}) },
  };
}

/** Starts `wtask` for this repository, and leaves it to run on its own. */
export function spawnCli(
  repo: Repository,
  args: readonly string[],
  stdio: StdioOptions,
): ChildProcess {
  const command = ownCommand(repo, args);
  return startDetachedScript(command.args, { WTASK_GIT: undefined, ...command.env }, stdio);
}
