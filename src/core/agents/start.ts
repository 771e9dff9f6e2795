import { delimiter } from "node:path";
import { withoutOtherCheckouts } from "../git";
import {
  findTask,
  markStarted,
  recordByKey,
  requireStartable,
  type Agent,
  type Starter,
} from "../model";
import type { Repository } from "../repository";
import { occupy, runHeld, type Occupancy, type RunControls } from "../run";
import { hasErrorCode } from "../shared";
import type { Lease, Transaction, WorktreeRecord } from "../store";
import { commandEnvironment, findProgram, writeLauncher, type ProcessResult } from "../system";
import { refuseSecondAgent, setAgent } from "./agent-state";
import { choose } from "./catalog";
import { withPrompt } from "./prompt";

/** Ended by SIGHUP, SIGINT or SIGTERM, or by Ctrl+C on Windows: someone asked for it. */
const STOPPED_EXIT_CODES = [129, 130, 143, 0xc000013a];

/** Runs an agent in a worktree, with the bound task as its prompt, until it ends. */
export async function startAgent(
  repo: Repository,
  name: string,
  agentName: string | undefined,
  controls: RunControls = {},
  starter: Starter = {},
): Promise<ProcessResult> {
  const program = choose(repo, agentName);
  let command: string[] = [];
  const begin = (tx: Transaction, record: WorktreeRecord, lease: Lease): void => {
    refuseSecondAgent(repo, record);
    const task = record.task_id === null ? undefined : findTask(tx.ledger, record.task_id);
    if (task) {
      requireStartable(tx.ledger, task, { ...starter, agent: program.name });
      markStarted(tx, task);
    }
    command = withPrompt(program.command, record, task);
    record.status = "active";
    record.closeout = null;
    setAgent(tx, record, { name: program.name, state: "running", lease: lease.id });
  };
  const use = { kind: "agent", label: (): string => program.name } as const;
  const occupancy = await occupy(repo, name, use, controls, begin);

  let ending: Pick<Agent, "state" | "exit_code"> = { state: "failed", exit_code: null };
  try {
    const PATH = searchPath(repo, occupancy);
    const env = { ...occupancy.env, WTASK_AGENT: program.name, PATH };
    const request = { command: stillFound(command, PATH), shownAs: program.name };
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

function stateAfter(exitCode: number): Agent["state"] {
  if (exitCode === 0) return "finished";
  return STOPPED_EXIT_CODES.includes(exitCode) ? "stopped" : "failed";
}

/** The agent's hooks call `wtask`, whether or not the user has installed it. */
function searchPath(repo: Repository, { record, env }: Occupancy): string {
  const { PATH } = commandEnvironment({ ...withoutOtherCheckouts(record.path), ...env });
  const { cliScript } = repo.host;
  return [PATH, cliScript && writeLauncher(cliScript)].filter(Boolean).join(delimiter);
}

/** The agent itself may be installed among another checkout's packages. */
function stillFound([program = "", ...args]: string[], path: string): string[] {
  const isLost = !/[\\/]/.test(program) && !findProgram(program, { path });
  return [(isLost && findProgram(program)) || program, ...args];
}
