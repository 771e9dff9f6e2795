import { homedir } from "node:os";
import {
  locateUsable,
  requireLinked,
  requireStartable,
  taskWorkedOn,
  type Starter,
} from "../model";
import { ownCommand, type Repository } from "../repository";
import { digest, failed, t } from "../shared";
import { runProcess } from "../system";
import { ownAgentAtWork, refuseSecondAgent } from "./agent-state";
import { choose } from "./catalog";

/** A tmux server that is already running has the environment of whoever started it. */
const PASSED_VARIABLES = ["PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/** Starts the agent in a tmux session of its own, unless it is at work there. Returns the session. */
export async function startInTmux(
  repo: Repository,
  name: string,
  agentName: string | undefined,
  starter: Starter = {},
): Promise<string> {
  const { record, path } = requireLinked(await locateUsable(repo, name));
  // The digest tells apart worktrees of one name in different repositories.
  const session = `wtask-${record.name.replace(/[^\w-]/g, "-")}-${digest(path).slice(0, 6)}`;
  const hasSession = (await tmux("has-session", "-t", `=${session}`)).exitCode === 0;
  if (hasSession && ownAgentAtWork(repo, record)) return session;
  refuseSecondAgent(repo, record);

  const agent = choose(repo, agentName).name;
  // Inside the session, a refusal would go unseen.
  const ledger = repo.store.ledger();
  const task = taskWorkedOn(ledger, record);
  if (task) requireStartable(ledger, task, { ...starter, agent });
  const flags = [`--agent=${agent}`, "--anyway", "--pause"];
  const { program, args, env } = ownCommand(repo, ["agent", "start", ...flags, "--", path]);
  const variables = Object.entries({ ...process.env, ...env })
    .filter(([key]) => key in env || PASSED_VARIABLES.includes(key))
    .map((variable) => variable.join("="));
  const command = ["env", ...variables, program, ...args];
  // The last agent's output stays in the session, in a window of its own.
  const open = hasSession ? ["new-window", "-t", `=${session}:`] : ["new", "-d", "-s", session];
  const { exitCode, output } = await tmux(...open, "--", ...command);
  if (exitCode !== 0) throw failed("tmux_failed", t("tmux failed: {0}", output.trim()));
  return session;
}

async function tmux(...args: string[]): Promise<{ exitCode: number; output: string }> {
  let output = "";
  const { exitCode } = await runProcess({
    // tmux takes a semicolon at the end of an argument for the end of the command.
    command: ["tmux", ...args.map((word) => word.replace(/;$/, "\\;"))],
    // The server keeps its first folder, and would count as working inside a worktree.
    cwd: homedir(),
    onOutput: (text) => (output += text),
  });
  return { exitCode, output };
}
