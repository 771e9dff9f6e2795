import { delimiter } from "node:path";
import type { Repository } from "../repository";
import { commandEnvironment } from "../shared/environment";
import { hasErrorCode, refused } from "../shared/errors";
import { writeLauncher } from "../shared/launcher";
import type { ProcessResult } from "../shared/process";
import { t } from "../shared/text";
import { now } from "../shared/time";
import { liveLeases, type Lease } from "../store/leases";
import type { WorktreeRecord } from "../store/schema";
import type { Transaction } from "../store/store";
import { findTask } from "../tasks/task";
import { markStarted } from "../tasks/transitions";
import { findLive } from "../worktrees/find";
import { eventOf, recordByKey, recordOf } from "../worktrees/records";
import { surveyWorktrees } from "../worktrees/survey";
import { choose } from "./catalog";
import { currentAgent, isAtWork, type Agent } from "./current-agent";
import { withPrompt } from "./prompt";
import { occupy, runHeld, type RunControls } from "./run";

export type AgentReport = "running" | "waiting" | "finished";

/** Ended by SIGHUP, SIGINT or SIGTERM, or by Ctrl+C on Windows: someone asked for it. */
const STOPPED_EXIT_CODES = [129, 130, 143, 0xc000013a];

/** Runs an agent in a worktree, with the bound task as its prompt, until it ends. */
export async function startAgent(
  repo: Repository,
  name: string,
  agentName: string | undefined,
  controls: RunControls = {},
): Promise<ProcessResult> {
  const program = choose(repo, agentName);
  let command: string[] = [];
  const begin = (tx: Transaction, record: WorktreeRecord, lease: Lease): void => {
    refuseSecondAgent(repo, record);
    const task = record.task_id === null ? undefined : findTask(tx.ledger, record.task_id);
    if (task) markStarted(tx, task);
    command = withPrompt(program.command, record, task);
    record.status = "active";
    record.closeout = null;
    setAgent(tx, record, { name: program.name, state: "running", lease: lease.id });
  };
  const use = { kind: "agent", label: program.name } as const;
  const occupancy = await occupy(repo, name, use, controls, begin);

  let ending: Pick<Agent, "state" | "exit_code"> = { state: "failed", exit_code: null };
  try {
    const env = withLauncher(repo, { ...occupancy.env, WTASK_AGENT: program.name });
    const request = { command, shownAs: program.name };
    const result = await runHeld(repo, { ...occupancy, env }, request, controls);
    const state = occupancy.held.wasStopped() ? "stopped" : stateAfter(result.exitCode);
    ending = { state, exit_code: result.exitCode };
    return result;
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) ending.state = "stopped";
    throw error;
  } finally {
    await repo.store
      .transact((tx) => {
        const record = recordByKey(tx.ledger, occupancy.record.key);
        setAgent(tx, record, { name: program.name, lease: null, ...ending });
      })
      .finally(() => occupancy.held.release());
  }
}

/** What an agent's own hooks say about it. The main checkout has no record to keep it on. */
export async function report(repo: Repository, name: string, state: AgentReport): Promise<void> {
  const found = findLive(repo, await surveyWorktrees(repo), name);
  // Hooks report after every step, and nearly always nothing new.
  if (found.main || currentAgent(found.record, liveLeases(repo.store))?.state === state) return;
  await repo.store.transact(async (tx) => {
    const record = recordOf(tx, findLive(repo, await surveyWorktrees(repo, tx.ledger), name));
    const own = ownAgentAtWork(repo, record);
    // The end of one that we started is told by its exit code.
    if (own && state === "finished") return;
    setAgent(tx, record, { name: own?.name ?? "agent", lease: own?.lease ?? null, state });
  });
}

export function refuseSecondAgent(repo: Repository, record: WorktreeRecord): void {
  const other = ownAgentAtWork(repo, record);
  if (!other) return;
  throw refused("agent_running", t('{0} is already at work in "{1}".', other.name, record.name));
}

export function ownAgentAtWork(repo: Repository, record: WorktreeRecord): Agent | null {
  const agent = currentAgent(record, liveLeases(repo.store));
  return agent?.lease && isAtWork(agent) ? agent : null;
}

function setAgent(
  tx: Transaction,
  record: WorktreeRecord,
  agent: Pick<Agent, "name" | "state" | "lease"> & Partial<Agent>,
): void {
  record.agent = { exit_code: null, ...agent, since: now() };
  const { name, state, exit_code } = record.agent;
  tx.emit(`agent.${state}`, { ...eventOf(record), agent: name, exit_code });
}

function stateAfter(exitCode: number): Agent["state"] {
  if (exitCode === 0) return "finished";
  return STOPPED_EXIT_CODES.includes(exitCode) ? "stopped" : "failed";
}

/** The agent's hooks call `wtask`, whether or not the user has installed it. */
function withLauncher(repo: Repository, env: Record<string, string>): Record<string, string> {
  if (!repo.host.cliScript) return env;
  const { PATH } = commandEnvironment(env);
  const folders = [PATH, writeLauncher(repo.host.cliScript)];
  return { ...env, PATH: folders.filter(Boolean).join(delimiter) };
}
