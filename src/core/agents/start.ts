import { randomUUID } from "node:crypto";
import type { Agent, Starter } from "../model";
import type { Repository } from "../repository";
import type { RunControls } from "../run";
import { hasErrorCode } from "../shared";
import type { ProcessResult } from "../system";
import { choose } from "./catalog";
import { fill } from "./command";
import { engage, isStopCode, type Ending } from "./engage";
import { promptFor } from "./prompt";

/** Runs an agent in a worktree, with the bound task as its prompt, until it ends. */
export async function startAgent(
  repo: Repository,
  name: string,
  agentName: string | undefined,
  controls: RunControls = {},
  starter: Starter = {},
): Promise<ProcessResult> {
  const program = choose(repo, agentName);
  const use = { program, starter, unattended: false, goesOn: false };
  const engaged = await engage(repo, name, use, controls);
  let ending: Ending = { state: "failed", exit_code: null };
  try {
    const prompt = promptFor(engaged, {});
    const command = fill(program.command, { prompt, conversation: randomUUID() });
    const result = await engaged.run({ command }, controls);
    const state = engaged.occupancy.held.wasStopped() ? "stopped" : stateAfter(result.exitCode);
    ending = { state, exit_code: result.exitCode };
    return result;
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) ending.state = "stopped";
    throw error;
  } finally {
    await engaged.end(ending);
  }
}

function stateAfter(exitCode: number): Agent["state"] {
  if (exitCode === 0) return "finished";
  return isStopCode(exitCode) ? "stopped" : "failed";
}
