import { randomUUID } from "node:crypto";
import { requireTrusted } from "../config";
import { locateUsable, type Starter } from "../model";
import type { Repository } from "../repository";
import { appendLog, type RunControls } from "../run";
import { hasErrorCode, now, toWtaskError, type Controls } from "../shared";
import type { WorktreeRecord } from "../store";
import { chooseUnattended, lastAgentIn } from "./catalog";
import { unattendedCommand } from "./command";
import { engage, isStopCode, type Ending } from "./engage";
import { promptFor } from "./prompt";
import { Transcript } from "./transcript";

/** The log that holds a worktree's unattended turns. */
export const AGENT_LOG = "agent";

export interface TurnRequest {
  /** By default the one that worked here last, or the only one there is. */
  agent?: string;
  /** Makes it a follow-up. Without one, the agent begins a conversation about the task. */
  message?: string;
  timeoutSeconds?: number;
  starter?: Starter;
}

export type Turn = Omit<
  NonNullable<WorktreeRecord["last_turn"]>,
  "at" | "total_seconds" | "total_cost_usd"
>;

const STATE_AFTER = {
  done: "finished",
  stopped: "stopped",
  failed: "failed",
  timed_out: "failed",
  needs_permission: "failed",
} as const;

/** Runs an agent in a worktree, with no terminal, until its turn ends. An abort throws `cancelled`. */
export async function runTurn(
  repo: Repository,
  name: string,
  { agent, message, timeoutSeconds, starter }: TurnRequest = {},
  controls: Controls & Pick<RunControls, "onSpawn"> = {},
): Promise<Turn> {
  const { record, gitDir, path } = await locateUsable(repo, name);
  requireTrusted(record);
  const program = chooseUnattended(repo, agent ?? lastAgentIn(repo, record));
  const use = { program, starter, unattended: true, goesOn: message !== undefined };
  const engaged = await engage(repo, path, use, controls);
  const { conversation, occupancy } = engaged;

  const log = appendLog(gitDir, AGENT_LOG);
  const transcript = new Transcript(program.known?.unattended?.read, {
    write: (text) => {
      log(text);
      controls.onOutput?.(text);
    },
    onStep: (step) => controls.onProgress?.(step),
    onConversation: engaged.noteConversation,
  });
  const began = performance.now();
  const finish = async (outcome: Turn["outcome"], exit_code: number | null): Promise<Turn> => {
    const turn: Turn = {
      agent: program.name,
      outcome,
      summary: transcript.summary(outcome === "failed"),
      cost_usd: transcript.cost,
      seconds: Math.round(performance.now() - began) / 1000,
      permissions: [...transcript.permissions],
      exit_code,
    };
    log(closingLine(turn));
    const ending: Ending = { state: STATE_AFTER[outcome], exit_code };
    await engaged.end(ending, (stored) => {
      keepTurn(stored, turn);
    });
    return turn;
  };

  let result;
  try {
    log(`── ${program.name}, ${new Date().toISOString()}\n`);
    if (message !== undefined) log(`${message.replace(/^/gm, "| ")}\n`);
    const prompt = promptFor(engaged, { message, unattended: true, knowsTask: !!conversation });
    const { command, env } = unattendedCommand(program, !!conversation, {
      prompt,
      conversation: conversation ?? randomUUID(),
      tmp: occupancy.env.WTASK_TMP ?? "",
    });
    result = await engaged.run(
      { command, env, timeoutSeconds },
      {
        signal: controls.signal,
        onSpawn: controls.onSpawn,
        onOutput: (text) => transcript.hear(text),
        onErrorOutput: (text) => transcript.hearPlain(text, "errors"),
      },
    );
  } catch (error) {
    transcript.end();
    const isCancelled = hasErrorCode(error, "cancelled");
    if (!isCancelled) transcript.hearPlain(`${toWtaskError(error).message}\n`, "errors");
    const turn = await finish(isCancelled ? "stopped" : "failed", null);
    if (isCancelled) throw error;
    return turn;
  }
  transcript.end();
  const { exitCode, timedOut } = result;
  if (timedOut) return finish("timed_out", exitCode);
  if (occupancy.held.wasStopped() || isStopCode(exitCode)) return finish("stopped", exitCode);
  if (exitCode !== 0 || transcript.error !== null) return finish("failed", exitCode);
  return finish(transcript.permissions.size > 0 ? "needs_permission" : "done", exitCode);
}

function keepTurn(record: WorktreeRecord, turn: Turn): void {
  const { total_seconds = 0, total_cost_usd = null } = record.last_turn ?? {};
  record.last_turn = {
    ...turn,
    at: now(),
    total_seconds: Math.round((total_seconds + turn.seconds) * 1000) / 1000,
    total_cost_usd: turn.cost_usd === null ? total_cost_usd : (total_cost_usd ?? 0) + turn.cost_usd,
  };
}

function closingLine({ agent, outcome, seconds, cost_usd, exit_code }: Turn): string {
  const facts = [`${outcome.replace("_", " ")} after ${seconds.toFixed(1)} s`];
  if (outcome === "failed" && exit_code) facts.push(`exit code ${exit_code}`);
  if (cost_usd !== null) facts.push(`$${cost_usd.toFixed(cost_usd < 0.1 ? 4 : 2)}`);
  return `\n── ${agent}: ${facts.join(", ")}\n`;
}
