import { homedir } from "node:os";
import { locateUsable, requireLinked, requireStartable, taskWorkedOn } from "../model";
import { ownCommand, type Repository } from "../repository";
import { waitForSetup } from "../run";
import { digest, failed, t, type Controls } from "../shared";
import { findProgram, runProcess } from "../system";
import { ownAgentAtWork, refuseSecondAgent } from "./agent-state";
import { choose } from "./catalog";
import { refuseCancelledSetup } from "./engage";
import type { StartOptions } from "./start";

/** A tmux server that is already running has the environment of whoever started it. */
const PASSED_VARIABLES = ["PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/** Starts the agent in a tmux session of its own, unless it is at work there. Returns the session. */
export async function startInTmux(
  repo: Repository,
  name: string,
  agentName: string | undefined,
  { fresh, ...starter }: StartOptions = {},
  controls: Controls = {},
): Promise<string> {
  const { record, path } = requireLinked(await locateUsable(repo, name));
  const session = sessionOf(record.name, path);
  const hasSession = await isOpen(session);
  if (hasSession && ownAgentAtWork(repo, record)) return session;
  refuseSecondAgent(repo, record);

  const agent = choose(repo, agentName).name;
  // Inside the session, a refusal would go unseen.
  await waitForSetup(repo, path, controls);
  const ledger = repo.store.ledger();
  const current = ledger.worktrees.find(({ key }) => key === record.key) ?? record;
  refuseCancelledSetup(current, record.setup?.state === "cancelled" ? starter : undefined);
  const task = taskWorkedOn(ledger, record);
  if (task) requireStartable(ledger, task, { ...starter, agent });
  const flags = [`--agent=${agent}`, "--anyway", "--pause", ...(fresh ? ["--new"] : [])];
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

/** Where the agent that is at work in a worktree can be seen. */
export async function whereAgentIs(
  repo: Repository,
  name: string,
): Promise<"log" | "tmux" | "terminal"> {
  const { record, path } = await locateUsable(repo, name);
  if (record.conversation?.unattended) return "log";
  return findProgram("tmux") && (await isOpen(sessionOf(record.name, path))) ? "tmux" : "terminal";
}

/** The digest tells apart worktrees of one name in different repositories. */
function sessionOf(name: string, path: string): string {
  return `wtask-${name.replace(/[^\w-]/g, "-")}-${digest(path).slice(0, 6)}`;
}

async function isOpen(session: string): Promise<boolean> {
  return (await tmux("has-session", "-t", `=${session}`)).exitCode === 0;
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
