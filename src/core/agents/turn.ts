import { requireTrusted } from "../config";
import { locateUsable, type Starter } from "../model";
import type { Repository } from "../repository";
import { appendLog, type RunControls } from "../run";
import { AGENT_LOG, hasErrorCode, now, t, toWtaskError, type Controls } from "../shared";
import type { WorktreeRecord } from "../store";
import type { ProcessResult } from "../system";
import { chooseUnattended, lastAgentIn } from "./catalog";
import { unattendedCommand } from "./command";
import { engage, isStopCode, type Ending } from "./engage";
import { promptFor } from "./prompt";
import { Transcript } from "./transcript";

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
  const { read, addsUpCost } = program.known?.unattended ?? {};
  const listen = (): Transcript =>
    new Transcript(read, {
      write: (text) => {
        log(text);
        controls.onOutput?.(text);
      },
      onStep: (step) => controls.onProgress?.(step),
      onConversation: engaged.noteConversation,
    });
  let transcript = listen();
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
    const ending: Ending = { state: STATE_AFTER[outcome], exit_code };
    await engaged.end(ending, (stored) => {
      if (addsUpCost) turn.cost_usd = costAdded(stored, turn.cost_usd);
      keepTurn(stored, turn);
      log(closingLine(turn));
    });
    return turn;
  };

  const attempt = async (earlier: string | null): Promise<ProcessResult> => {
    const knowsTask = earlier !== null;
    const id = earlier ?? crypto.randomUUID();
    const { command, env } = unattendedCommand(program, knowsTask, {
      prompt: promptFor(engaged, { message, unattended: true, knowsTask }),
      conversation: id,
      tmp: occupancy.env.WTASK_TMP ?? "",
    });
    if (command.includes(id)) engaged.noteConversation(id);
    const left =
      timeoutSeconds && Math.max(0.001, timeoutSeconds - (performance.now() - began) / 1000);
    return engaged
      .run(
        { command, env, timeoutSeconds: earlier === conversation ? timeoutSeconds : left },
        {
          signal: controls.signal,
          onSpawn: controls.onSpawn,
          onOutput: (text) => transcript.hear(text),
          onErrorOutput: (text) => transcript.hearPlain(text, "errors"),
        },
      )
      .finally(() => transcript.end());
  };
  const outcomeOf = ({ exitCode, timedOut }: ProcessResult): Turn["outcome"] => {
    if (timedOut) return "timed_out";
    if (occupancy.held.wasStopped() || isStopCode(exitCode)) return "stopped";
    if (exitCode !== 0 || transcript.error !== null) return "failed";
    return transcript.permissions.size > 0 ? "needs_permission" : "done";
  };

  let result;
  try {
    log(`── ${program.name}, ${new Date().toISOString()}\n`);
    if (message !== undefined) log(`${message.replace(/^/gm, "| ")}\n`);
    result = await attempt(conversation);
    // Agents delete old conversations, and some find one only by the folder that it began in.
    if (conversation && outcomeOf(result) === "failed" && transcript.isConversationLost()) {
      repo.warn(t("Its conversation could not be continued, so a new one begins."));
      transcript = listen();
      result = await attempt(null);
    }
  } catch (error) {
    const isCancelled = hasErrorCode(error, "cancelled");
    if (!isCancelled) transcript.hearPlain(`${toWtaskError(error).message}\n`, "errors");
    const turn = await finish(isCancelled ? "stopped" : "failed", null);
    if (isCancelled) throw error;
    return turn;
  }
  return finish(outcomeOf(result), result.exitCode);
}

function costAdded({ conversation }: WorktreeRecord, whole: number | null): number | null {
  if (!conversation || whole === null) return whole;
  const before = conversation.cost_usd ?? 0;
  conversation.cost_usd = whole;
  return Number((whole < before ? whole : whole - before).toFixed(6));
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
